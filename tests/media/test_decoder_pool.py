"""Whatever an upload does to its decoder, the process that received it goes on, and gets its memory back."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import psutil
import pytest
from PIL import Image

from core.errors import Invalid, Unavailable
from media import decoder_pool, intake
from media.decoder_messages import Job
from media.decoder_pool import DecoderPool, Limits
from tests.support.media import blank_png, encoded, quarters
from tests.support.waiting import eventually

MIB = 2**20
SMALL = encoded(quarters())


def decoders(parent=None):
    return [child for child in psutil.Process(parent).children() if "media.decoder" in child.cmdline()]


@pytest.fixture
def limit(monkeypatch):
    """Gives the test a pool of its own."""
    intake.decoders.close()
    yield lambda **limits: monkeypatch.setattr(intake, "decoders", DecoderPool(Limits(**limits)))
    intake.decoders.close()


@contextmanager
def endless_upload(folder):
    """Yields a decoder that is in the middle of reading a file, and the future of that upload."""
    os.mkfifo(pipe := folder / "pipe")
    with ThreadPoolExecutor(1) as thread:
        upload = thread.submit(intake.decoders.run, Job("image", "PNG", str(pipe), str(folder)))
        # This returns once the decoder has opened the other end.
        with closing(pipe.open("wb")):
            (decoder,) = decoders()
            yield decoder, upload


def test_small_uploads_and_refusals_share_one_decoder_at_full_priority(limit, clean, refusal):
    clean(SMALL)
    (first,) = decoders()
    refusal(SMALL[:100])
    clean(SMALL)
    assert (decoders(), first.nice()) == ([first], os.nice(0))


def test_heavy_work_yields_to_requests_and_then_its_decoder_ends(limit, clean, monkeypatch, tmp_path):
    monkeypatch.setattr(decoder_pool, "_LIGHT_CPU_SECONDS", -1)
    with endless_upload(tmp_path) as (decoder, upload):
        eventually(lambda: decoder.nice() >= 10)
    assert (upload.exception().reason, decoders()) == ("media_damaged", [])


@pytest.mark.parametrize(
    ("limits", "named"), [({"memory_bytes": 150 * MIB}, "150 MiB"), ({"cpu_seconds": 0.1}, "0.1 seconds")]
)
def test_a_file_that_takes_too_much_is_refused_by_name(limit, clean, refusal, limits, named):
    limit(**limits)
    error = refusal(blank_png(10_400))
    assert (error.reason, named in error.message, decoders()) == ("media_too_complex", True, [])


def test_a_decoder_that_hangs_is_ended(limit, tmp_path):
    limit(seconds=1)
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(Unavailable) as caught:
        intake.decoders.run(Job("image", "PNG", str(pipe), str(tmp_path)))
    assert (caught.value.reason, decoders()) == ("uploads_busy", [])


@pytest.mark.parametrize(
    ("how", "kind", "reason"),
    [(signal.SIGSEGV, Invalid, "media_damaged"), (signal.SIGKILL, Unavailable, "decoder_failed")],
)
def test_a_decoders_death_fails_only_its_own_upload(limit, clean, tmp_path, how, kind, reason):
    with endless_upload(tmp_path) as (decoder, upload):
        if sys.platform == "linux":
            decoder.rlimit(psutil.RLIMIT_CORE, (0, 0))
        decoder.send_signal(how)
        error = upload.exception()
    assert (type(error), error.reason) == (kind, reason)
    assert clean(SMALL).width == 40


def test_a_decoder_that_died_while_idle_is_replaced(limit, clean):
    clean(SMALL)
    (decoder,) = decoders()
    decoder.kill()
    eventually(lambda: decoder.status() == psutil.STATUS_ZOMBIE and decoder.num_threads() == 1)
    assert clean(SMALL).width == 40


def test_an_upload_waits_only_so_long_for_a_free_decoder(limit, clean, tmp_path):
    limit(decoders=1, wait_seconds=0)
    with endless_upload(tmp_path), pytest.raises(Unavailable) as caught:
        clean(SMALL)
    assert caught.value.reason == "uploads_busy"
    assert clean(SMALL).width == 40


def test_a_busy_decoder_ends_with_its_parent(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    script = f"from media.intake import *; decoders.run(Job('image', 'PNG', {str(pipe)!r}, {str(tmp_path)!r}))"
    with subprocess.Popen([sys.executable, "-c", script]) as parent, pipe.open("wb"):
        (decoder,) = decoders(parent.pid)
        parent.kill()
        eventually(lambda: not decoder.is_running() or decoder.status() == psutil.STATUS_ZOMBIE)


UPLOAD_AND_MEASURE = """
import json, pathlib, resource, sys, psutil
from media import intake

before = psutil.Process().memory_info().rss
folder = pathlib.Path(sys.argv[1])
with (folder / "blank.png").open("rb") as file:
    cleaned = intake.clean(file, folder)
unit = 1 if sys.platform == "darwin" else 1024
print(json.dumps({
    "file": str(cleaned.file),
    "decoder_peak": unit * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss,
    "growth": sum(p.memory_info().rss for p in [psutil.Process(), *psutil.Process().children()]) - before,
    "libraries": sorted({"PIL", "av"} & set(sys.modules)),
}))
"""


def test_the_largest_png_is_accepted_in_bounded_memory_that_is_given_back(tmp_path):
    (tmp_path / "blank.png").write_bytes(blank_png(10_400))
    seen = json.loads(subprocess.check_output([sys.executable, "-c", UPLOAD_AND_MEASURE, tmp_path]))
    assert (Image.open(seen["file"]).size, seen["libraries"]) == ((3840, 3840), [])
    # Its pixels alone take 413 MiB, so there is no room for a second copy.
    assert 413 * MIB < seen["decoder_peak"] < 700 * MIB
    assert seen["growth"] < 20 * MIB
