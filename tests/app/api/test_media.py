import re
import socket
from io import BytesIO

import pytest
from PIL import Image

from app.api.v1.media import MAX_UPLOAD_BYTES
from core.clock import DAY, HOUR
from core.errors import Unavailable
from core.media import LIMITS, MAX_ALT_TEXT
from graph import media as records
from jobs import sweep
from tests.support.media import UPRIGHT, colours, encoded, exif, fetch, png_claiming, quarters, stored, upload, video
from tests.support.site import at_once


@pytest.fixture
def site(site, tmp_path):
    with site.with_settings(home=tmp_path) as own:
        yield own


def urls(*uploads):
    return [media[url] for media in uploads for url in ("url", "preview_url")]


def names(*uploads):
    return {url.rpartition("/")[2] for url in urls(*uploads)}


def statuses(site, *uploads):
    return {site.app.test_client().get(url).status_code for url in urls(*uploads)}


def test_an_image_is_uploaded_tweeted_and_served_to_anyone(site, ann, bob):
    media = upload(ann, encoded(quarters(1600, 800), exif=exif()), name="../a.exe", alt_text=" Four squares 🐦\r\n")
    assert [media[key] for key in ("type", "width", "height", "alt_text")] == ["image", 1600, 800, "Four squares 🐦"]
    tweet = ann.post("/v1/tweets", {"media_ids": [media["id"]]})
    assert bob.get(f"/v1/tweets/{tweet['id']}")["media"] == [media]
    for url, size in zip(urls(media), [(1600, 800), (640, 320)], strict=True):
        assert re.search(r"/media/[0-9a-f]{32}\.jpg$", url)
        response = fetch(site, url)
        image = Image.open(BytesIO(response.data))
        assert (response.content_type, image.size, colours(image)) == ("image/jpeg", size, UPRIGHT)
        assert (response.content_length, response.cache_control.max_age) == (len(response.data), 3600)
    assert stored(site) == names(media)


def test_a_video_is_served_with_its_poster_and_goes_in_a_tweet_alone(site, ann):
    clip, image = upload(ann, video("mov"), name="photo.jpg"), upload(ann)
    assert [clip[key] for key in ("type", "width", "height", "alt_text")] == ["video", 64, 32, None]
    assert [fetch(site, url).content_type for url in urls(clip)] == ["video/mp4", "image/jpeg"]
    assert ann.post("/v1/tweets", {"media_ids": [clip["id"], image["id"]]}, expect=422)["reason"] == "too_much_media"
    assert ann.patch("/v1/me", {"avatar_media_id": clip["id"]}, expect=422)["reason"] == "avatar_not_image"
    assert ann.post("/v1/tweets", {"media_ids": [clip["id"]]})["media"] == [clip]


def test_an_upload_is_used_once_and_only_by_its_owner(ann, bob):
    body = {"media_ids": [upload(ann)["id"]]}
    assert bob.post("/v1/tweets", body, expect=422)["reason"] == "media_not_available"
    answers = at_once([lambda: ann.request("POST", "/v1/tweets", body, expect=(201, 422))] * 4)
    assert sorted(answer.status_code for answer in answers) == [201, 422, 422, 422]


def test_bad_uploads_name_their_cause_and_leave_nothing(site, ann):
    def form(expect=422, **data):
        return ann.post("/v1/media", data=data, content_type="multipart/form-data", expect=expect)["message"]

    assert upload(ann, b"<html>", name="a.png", expect=422)["reason"] == "unsupported_media"
    assert upload(ann, png_claiming(20_000, 20_000), expect=422)["reason"] == "too_many_pixels"
    assert upload(ann, video()[:900], expect=422)["reason"] == "media_damaged"
    assert upload(ann, alt_text="a" * (MAX_ALT_TEXT + 1), expect=422)["reason"] == "alt_text_too_long"
    assert upload(site.anonymous, expect=401)["reason"] == "token_required"
    assert form(alt_text="no file") == "file: Missing data for required field."
    assert "one file" in form(file="text")
    assert "one file" in form(file=[(BytesIO(b"a"), "a"), (BytesIO(b"b"), "b")])
    assert "too long" in form(400, alt_text="a" * 600_000)
    ann.post("/v1/media", {"file": "a"}, expect=415)
    ann.post("/v1/media", data=b"--x\r\nbroken", content_type="multipart/form-data; boundary=x", expect=422)
    assert (stored(site), site.count("(:Media)")) == (set(), 0)


def test_only_an_upload_may_have_a_large_body(site, ann):
    upload(ann, encoded(quarters()) + bytes(2**20))
    ann.post("/v1/tweets", {"text": "a" * 2**20}, expect=413)
    claim = {"CONTENT_LENGTH": str(MAX_UPLOAD_BYTES + 1), "CONTENT_TYPE": "multipart/form-data; boundary=x"}
    assert f"{MAX_UPLOAD_BYTES:,}" in ann.post("/v1/media", environ_overrides=claim, expect=413)["message"]
    assert site.anonymous.get("/v1/instance")["limits"].items() >= LIMITS.items()


def test_the_document_describes_the_form(site):
    document = site.anonymous.get("/openapi.json")
    assert list(document["paths"]["/v1/media"]["post"]["requestBody"]["content"]) == ["multipart/form-data"]
    form = document["components"]["schemas"]["NewMedia"]
    assert (set(form["properties"]), form["properties"]["file"]["format"]) == ({"file", "alt_text"}, "binary")


def test_ranges_and_conditions(site, ann):
    url = upload(ann)["url"]
    whole = fetch(site, url)
    data, tag, size = whole.data, whole.headers["ETag"], len(whole.data)
    parts = {"0-1": (0, 2), "10-": (10, size), "-5": (size - 5, size), "5-99999": (5, size), "-99999": (0, size)}
    for asked, (start, stop) in parts.items():
        part = fetch(site, url, expect=206, Range=f"bytes={asked}", If_Range=tag)
        assert (part.data, part.headers["Content-Range"]) == (data[start:stop], f"bytes {start}-{stop - 1}/{size}")
    for ignored in ("bytes=0-1,5-6", "bytes=9-2", "lines=1-2", "bytes=x", "bytes=" + "9" * 5000 + "-"):
        assert fetch(site, url, Range=ignored).data == data
    assert fetch(site, url, Range="bytes=0-1", If_Range='"other"').data == data
    for start in (size, 10**30):
        assert fetch(site, url, expect=416, Range=f"bytes={start}-").headers["Content-Range"] == f"bytes */{size}"
    assert fetch(site, url, expect=304, If_None_Match=f'"other", W/{tag}').data == b""
    head = fetch(site, url, "HEAD")
    assert (head.data, head.content_length) == (b"", size)


def test_no_other_name_is_served(site, ann):
    upload(ann)
    (site.settings.home / "media" / f"{'0' * 32}.jpg").write_bytes(b"stray")
    for name in (f"{'0' * 32}.jpg", "..%2Faddresses.json", "..", "%00", "%ff"):
        fetch(site, f"/media/{name}", expect=404)


def test_a_cdn_and_another_folder_are_settings(site, ann, tmp_path):
    folder = tmp_path / "my files"
    with site.with_settings(media_cdn_url="https://cdn.example/m/", media_url=folder.as_uri()) as other:
        media = upload(ann.on(other))
    assert set(urls(media)) == {f"https://cdn.example/m/{path.name}" for path in folder.iterdir()}


def test_a_deleted_tweets_files_are_gone_at_once_and_then_swept(site, ann):
    kept, *removed = (upload(ann) for _ in range(3))
    ann.tweet("kept", media_ids=[kept["id"]])
    tag = fetch(site, removed[0]["url"]).headers["ETag"]
    ann.delete("/v1/tweets/" + ann.tweet("removed", media_ids=[media["id"] for media in removed]))
    assert (statuses(site, *removed), statuses(site, kept)) == ({404}, {200})
    fetch(site, removed[0]["url"], expect=404, If_None_Match=tag)
    assert site.run_job("sweep").result == "deleted 2 uploads"
    assert (stored(site), site.count("(:Media)")) == (names(kept), 1)


def test_a_replaced_avatar_is_gone_at_once(site, ann):
    old, new = upload(ann), upload(ann)
    assert ann.patch("/v1/me", {"avatar_media_id": old["id"]})["avatar_url"] == old["preview_url"]
    ann.patch("/v1/me", {"avatar_media_id": new["id"]})
    assert (statuses(site, old), statuses(site, new)) == ({404}, {200})


def test_a_deleted_accounts_files_are_gone_at_once_and_then_swept(site, ann, bob):
    tweeted, avatar, unused, bobs = upload(ann), upload(ann), upload(ann), upload(bob)
    ann.tweet("look", media_ids=[tweeted["id"]])
    ann.patch("/v1/me", {"avatar_media_id": avatar["id"]})
    ann.delete("/v1/me")
    assert statuses(site, tweeted, avatar, unused) == {404}
    site.run_job("purge")
    site.run_job("sweep")
    assert (stored(site), site.count("(:Media)")) == (names(bobs), 1)


def test_files_are_hidden_while_their_owner_is_suspended(site, ann):
    admin, media = site.key("admin"), upload(ann)
    ann.tweet("look", media_ids=[media["id"]])
    admin.put(f"/v1/admin/suspensions/{ann.id}")
    site.run_job("sweep")
    assert statuses(site, media) == {404}
    admin.delete(f"/v1/admin/suspensions/{ann.id}")
    assert statuses(site, media) == {200}


def test_without_the_graph_no_file_is_served(site, ann):
    media = upload(ann)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with site.with_settings(neo4j_url=f"bolt://127.0.0.1:{closed.getsockname()[1]}") as cut_off:
            assert statuses(cut_off, media) == {503}


def test_uploads_that_nothing_uses_are_swept_after_a_day(site, ann, monkeypatch):
    monkeypatch.setattr(sweep, "BATCH", 2)
    tweeted, avatar, *unused = (upload(ann) for _ in range(5))
    ann.tweet("look", media_ids=[tweeted["id"]])
    ann.patch("/v1/me", {"avatar_media_id": avatar["id"]})
    site.advance(DAY - HOUR)
    site.run_job("sweep")
    assert statuses(site, *unused) == {200}
    site.advance(HOUR)
    site.run_job("sweep")
    assert stored(site) == names(tweeted, avatar)
    ann.post("/v1/tweets", {"media_ids": [unused[0]["id"]]}, expect=422)


def test_a_sweep_that_died_halfway_is_finished_by_the_next(site, ann):
    media = upload(ann)
    site.advance(DAY)
    (removed,) = site.graph.media.mark_for_deletion(site.now, 10)
    site.wrenfeed.files.delete([removed.file])
    ann.post("/v1/tweets", {"media_ids": [media["id"]]}, expect=422)
    site.run_job("sweep")
    assert (stored(site), site.count("(:Media)")) == (set(), 0)


@pytest.mark.parametrize("finishes", [True, False])
def test_an_upload_overtaken_by_its_owners_purge_leaves_no_file(site, ann, monkeypatch, finishes):
    files, put = site.wrenfeed.files, site.wrenfeed.files.put

    def late_put(name, path):
        if not stored(site):
            site.wrenfeed.accounts.delete(site.caller("ann"))
            site.run_job("purge")
            site.run_job("sweep")
        elif not finishes:
            raise Unavailable("media_store_unavailable", "The store went away between the two files.")
        put(name, path)

    monkeypatch.setattr(files, "put", late_put)
    upload(ann, expect=201 if finishes else 503)
    assert stored(site)
    site.advance(0 if finishes else DAY + 1)
    site.run_job("sweep")
    assert (stored(site), site.count("(:Media)")) == (set(), 0)


def test_serving_a_file_reads_only_indexes(site, ann):
    plan = site.graph.db.profile(records.SERVABLE, name=names(upload(ann)).pop())
    assert (plan["rows"], "Scan" in plan["args"]["string-representation"]) == (1, False)
