import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import Invalid
from core.text import MAX_TWEET_BYTES, Span, check_username, clean_text, hashtag_key, hashtag_keys, parse_tweet

FAMILY = "👨\u200d👩\u200d👧\u200d👦"
KISS_WITH_SKIN_TONES = "👩🏽\u200d❤\ufe0f\u200d💋\u200d👨🏿"
FLAG_OF_WALES = "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f"


def parse(text):
    return parse_tweet(text, 140)


def refusal(text):
    with pytest.raises(Invalid) as caught:
        parse(text)
    return caught.value


def texts(spans):
    return [span.text for span in spans]


@pytest.mark.parametrize("character", ["a", "語", "e\u0301", "🇳🇿", FAMILY, KISS_WITH_SKIN_TONES, FLAG_OF_WALES])
def test_140_characters_fit_however_many_code_points_each_takes(character):
    assert parse(character * 140).text == unicodedata.normalize("NFC", character) * 140

    error = refusal(character * 141)
    assert error.reason == "tweet_too_long"
    assert error.message == "The tweet has 141 characters, and the limit is 140."


def test_one_letter_under_a_pile_of_marks_hits_the_byte_cap():
    assert refusal("a" + "\u0301" * 10_000).reason == "tweet_too_large"


def test_the_byte_cap_also_holds_for_text_that_grows_when_normalized():
    assert refusal("a" + "\u0344" * (MAX_TWEET_BYTES // 3)).reason == "tweet_too_large"


@pytest.mark.parametrize("line_end", ["\r\n", "\r", "\n"])
def test_a_line_end_is_one_character_and_is_stored_as_lf(line_end):
    assert parse("a" * 69 + line_end + "b" * 70).text == "a" * 69 + "\n" + "b" * 70


@pytest.mark.parametrize("link", ["https://example.com/".ljust(200, "x"), "http://a.io", "example.com"])
@pytest.mark.parametrize("letter", ["a", FAMILY])
def test_a_link_counts_as_23_whatever_its_length(letter, link):
    assert texts(parse(f"{letter * 116} {link}").urls) == [link]
    assert "141 characters" in refusal(f"{letter * 117} {link}").message


@pytest.mark.parametrize("text", ["", " \n\t", "\u3000\u00a0", "\u200b\u200d\ufeff", "\u3164", "\u2800"])
def test_a_tweet_with_nothing_to_see_is_empty(text):
    assert refusal(text).reason == "tweet_empty"
    assert parse_tweet(text, 140, allow_empty=True).text == ""


@pytest.mark.parametrize("character", ["\x00", "\x1b", "\x7f", "\x85", "\ud83d"])
def test_control_characters_and_lone_surrogates_are_refused_by_name(character):
    error = refusal(f"hi{character}")
    assert error.reason == "invalid_text"
    assert f"U+{ord(character):04X}" in error.message


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("#हिन्दी", ["हिन्दी"]),
        ("fresh #rye, (#spelt) and ＃麦。", ["rye", "spelt", "麦"]),
        ("❤\ufe0f#love", ["love"]),
        ("#col·legi · #wren·", ["col·legi", "wren"]),
        ("#2024 was #1, #b52 is fine", ["b52"]),
        ("C#sharp &#x27; #\ufe0f\u20e3key", []),
        ("https://example.com/#top example.org/#top", []),
        ("#example.com", ["example"]),
    ],
)
def test_hashtags(text, tags):
    assert texts(parse(text).hashtags) == tags


def test_a_tag_too_long_to_index_is_plain_text():
    assert texts(parse_tweet(f"#{'a' * 200} #{'b' * 201}", 1000).hashtags) == ["a" * 200]


def test_a_hashtag_key_folds_case_and_width_but_keeps_accents():
    assert hashtag_key("Café") == hashtag_key("CAFÉ") == hashtag_key("Cafe\u0301") == "café"
    assert hashtag_key("ＡＢＣ") == hashtag_key("abc")
    assert hashtag_key("Straße") == hashtag_key("STRASSE")
    assert hashtag_key("año") != hashtag_key("ano")


@pytest.mark.parametrize(
    "spellings",
    [
        ("izmir", "İzmir", "İZMİR", "IZMIR"),
        ("Diyarbakır", "DİYARBAKIR"),
        ("Αθήνα", "ΑΘΗΝΑ"),
        ("Μάιος", "ΜΑΪΟΣ"),
        ("می\u200cخواهم", "میخواهم"),
        ("葛\U000e0100城", "葛城"),
        ("محمد", "مُحَمَّد", "محـــمد"),
        ("שלום", "שָׁלוֹם"),
    ],
)
def test_spellings_of_one_hashtag_share_a_key(spellings):
    assert len(set(map(hashtag_key, spellings))) == 1


def test_different_hashtags_keep_different_keys():
    tags = ["パン", "ハン", "ไม่", "ไม้", "мой", "мои", "काम", "कम", "\u3164", "ـ"]
    assert len(set(map(hashtag_key, tags)) - {""}) == len(tags)


def test_a_hashtag_is_also_looked_up_by_the_key_that_release_0_1_gave_it():
    assert hashtag_keys("İzmir") == ("izmir", "i\u0307zmir")
    assert hashtag_keys("Wren") == ("wren",)


@given(st.text(st.sampled_from("iIİıαΆΐᾳ\u0301\u0307\u0323\u200d\u034f\u064eـ") | st.characters(categories="LM")))
def test_any_stored_key_leads_to_the_current_key(tag):
    assert {hashtag_key(key) for key in hashtag_keys(tag)} == {hashtag_key(tag)}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("hi @Bob. x@carol.example https://example.com/@dan", ["Bob"]),
        (".@ann's and @bob/@cat", ["ann", "bob", "cat"]),
        ("今日は＠annと", ["ann"]),
        ("RT@ann but not smart@bob", ["ann"]),
        ("josé@example.com @ann@example.social @renée", []),
        (f"@{'a' * 30} @{'b' * 31}", ["a" * 30]),
    ],
)
def test_mentions(text, names):
    assert texts(parse(text).mentions) == names


@pytest.mark.parametrize(
    "link",
    [
        "https://example.com",
        "HTTPS://EXAMPLE.COM/A",
        "https://wren.unheardof/x?y=1&z=a,b#c",
        "http://localhost:8000/docs",
        "http://192.0.2.1/",
        "http://[2001:db8::1]:8080/a",
        "https://ann:secret@example.com/",
        "https://bücher.example/straße",
        "https://例え.テスト/東京",
        "https://example.org/wiki/Wren_(bird)",
        "https://example.org/web/2020/https://example.com/a",
    ],
)
@pytest.mark.parametrize("frame", ["{}", "see{}.", "({})", "[{}]!", "<{}>", '"{}"', "“{}”", "見て{}。", "#{}", "{}😀"])
def test_a_link_with_a_scheme_is_always_found(link, frame):
    assert texts(parse(frame.format(link)).urls) == [link]


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("https://example.comを見て", ["https://example.com"]),
        ("https://example.com/a를 봐", ["https://example.com/a"]),
        ("https://a.example/1,https://b.example", ["https://a.example/1", "https://b.example"]),
        ("https://a.examplehttps://b.example", ["https://a.example", "https://b.example"]),
        ("WWW.wren.example, http://a.io, example.org/a.", ["WWW.wren.example", "http://a.io", "example.org/a"]),
        ("main.py README.md 3.14 done.coming ann@example.com", []),
        ("javascript:alert(1) mailto:ann@example.com ftp://example.com https://", []),
    ],
)
def test_where_links_begin_and_end(text, links):
    assert texts(parse(text).urls) == links


def test_positions_are_code_points_of_the_normalized_text():
    parsed = parse("e\u0301😀\r\n#tag @ann http://a.io")
    assert parsed.hashtags == (Span("tag", 3, 7),)
    assert parsed.mentions == (Span("ann", 8, 12),)
    assert parsed.urls == (Span("http://a.io", 13, 24),)


@pytest.mark.parametrize("control", "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
def test_a_name_cannot_change_the_direction_of_the_text_round_it(control):
    assert clean_text(f"{control} Rene{control}\u0301e {control}", field="name", max_length=5) == "Renée"


def test_a_name_keeps_the_marks_and_joiners_that_its_spelling_needs():
    name = f"می\u200cنا!\u200f {FAMILY}"
    assert clean_text(name, field="name", max_length=50) == name


def test_a_name_is_trimmed_onto_one_line_and_a_bio_keeps_its_lines():
    raw = " Rene\u0301e\r\nbakes "
    assert clean_text(raw, field="display_name", max_length=11) == "Renée bakes"
    assert clean_text(raw, field="bio", max_length=11, multiline=True) == "Renée\nbakes"
    assert clean_text("\u200b", field="display_name", max_length=11) == ""


@pytest.mark.parametrize("raw", [FAMILY * 51, "a" + "\u0301" * 10_000], ids=["characters", "bytes"])
def test_an_overlong_field_is_refused_under_its_own_name(raw):
    with pytest.raises(Invalid, match="display name") as caught:
        clean_text(raw, field="display_name", max_length=50)
    assert caught.value.reason == "display_name_too_long"


def test_a_username_keeps_its_case():
    assert check_username("Ann_99") == "Ann_99"


@pytest.mark.parametrize("raw", ["", "a" * 31, "@ann", "ann\n", "an-n", "renée", "١٢٣"])
def test_other_usernames_are_refused(raw):
    with pytest.raises(Invalid) as caught:
        check_username(raw)
    assert caught.value.reason == "invalid_username"


PIECES = st.sampled_from([*"#@ .,/():_aé語1\u0301\u200d", "\r\n", "https://", "www.", ".com", "ann", FAMILY])


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(PIECES | st.characters(exclude_categories=["Cc", "Cs"]), max_size=40).map("".join))
def test_spans_match_the_text_never_overlap_and_survive_a_second_parse(raw):
    parsed = parse_tweet(raw, 1000, allow_empty=True)

    assert parse_tweet(parsed.text, 1000, allow_empty=True) == parsed
    assert all(parsed.text[url.start : url.end] == url.text for url in parsed.urls)
    assert all(parsed.text[span.start + 1 : span.end] == span.text for span in parsed.hashtags + parsed.mentions)
    covered = [i for span in parsed.urls + parsed.hashtags + parsed.mentions for i in range(span.start, span.end)]
    assert len(covered) == len(set(covered))
