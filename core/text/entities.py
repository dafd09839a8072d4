"""Finds links, mentions and hashtags in normalized text.

Repeats are possessive or bounded, so a pattern never tries many ways to split the same characters.
"""

import re
import reprlib

import msgspec
import regex

from core.errors import Invalid

USERNAME = "[A-Za-z0-9_]{1,30}"

# Even at NFKC's worst expansion, the key of such a tag fits in an entry of a graph index.
MAX_HASHTAG_LENGTH = 200


class Span(msgspec.Struct, frozen=True, gc=False):
    """A part of a tweet, in code points. The range includes a leading # or @; `text` does not."""

    text: str
    start: int
    end: int


_FLAGS = regex.VERBOSE | regex.VERSION1
_SCHEME = "[Hh][Tt][Tt][Pp][Ss]?://"
_BARE_ENDINGS = "com|org|net|edu|gov"

# These scripts put no space between a link and the next word, so a change of script has to end the link.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_NOT_NEXT_WORD = rf"(?!(?<=[A-Za-z0-9]){_UNSPACED})"
_IN_PATH = rf"""(?: {_NOT_NEXT_WORD} (?!,{_SCHEME}) [[!-~\p{{L}}\p{{M}}\p{{N}}·・–]--[<>"`()\[\]{{}}]] )"""
_OPEN, _CLOSE = r"[(\[{]", r"[)\]}]"
_PORT_AND_PATH = rf"""
    (?: :[0-9]{{1,5}}+ )?
    (?: [/?\#] (?: {_IN_PATH} | {_OPEN} (?: {_IN_PATH} | {_OPEN} {_IN_PATH}*+ {_CLOSE} )*+ {_CLOSE} )*+ )?
"""
_LINK = regex.compile(
    rf"""
    {_SCHEME}
    (?: [A-Za-z0-9_.:%~+\-]{{1,256}}+ @ )?
    (?: \[ [0-9A-Fa-f:.]{{2,45}}+ \]
      | (?: (?: (?!{_SCHEME}) [\w\p{{So}}\-] ){{1,63}}+ \. )*
        (?: (?!{_SCHEME}) {_NOT_NEXT_WORD} [[\w\-]--\p{{Cf}}] )++
    )
    {_PORT_AND_PATH}
    """,
    _FLAGS,
)
_BARE_LINK = regex.compile(
    rf"""
    (?<! [\p{{Latin}}0-9_@＠\#＃$./\-] )
    (?i: www\. (?: [a-z0-9\-]{{1,63}}+ \. ){{1,8}} [a-z]{{2,63}}+
       | (?: [a-z0-9] [a-z0-9\-]{{0,62}}+ \. ){{1,8}} (?: {_BARE_ENDINGS} ) (?: \.[a-z]{{2}} )?
    )
    (?! [\p{{Latin}}0-9_@] )
    {_PORT_AND_PATH}
    """,
    _FLAGS,
)
_BARE_LINK_HINT = re.compile(rf"\.(?:(?<=www\.)|{_BARE_ENDINGS})", re.IGNORECASE)
_SENTENCE_PUNCTUATION = ".,:;!?'*"

# Both patterns begin with their sign and then look behind it, which lets the engine skip straight to each sign.
_MENTION = regex.compile(
    rf"""
    [@＠] (?: (?<! [\p{{Latin}}0-9_!\#$%&*@＠] . ) | (?<= \b[Rr][Tt] . ) )
    ( (?>{USERNAME}) )
    (?! [\p{{Latin}}\p{{M}}0-9_@＠] | :// )
    """,
    _FLAGS,
)
# Beside letters, marks and digits: the joiners and signs that Persian, Sinhala, Catalan, Hebrew, Tibetan and
# Japanese spelling put inside a word.
_TAG_SIGNS = r"\u200c\u200d\u00b7\u05be\u05f3\u05f4\u0f0b\u0f0c\u3003\u301c\u309b\u309c\u30a0\u30fb\uff5e"
_IN_TAG = rf"[\p{{L}}\p{{M}}\p{{Nd}}_{_TAG_SIGNS}]"
_HASHTAG = regex.compile(
    rf"""
    [\#＃] (?<! [[&\p{{L}}\p{{M}}\p{{Nd}}_]--[\ufe0e\ufe0f\u20e3]] . )
    (?! \p{{M}} )
    ( {_IN_TAG}{{1,{MAX_HASHTAG_LENGTH}}}+ )
    (?! {_IN_TAG} | [\#＃] | :// )
    """,
    _FLAGS,
)
_ONLY_INSIDE_TAG = "\u200c\u200d\u00b7\u30fb"
_LETTER = regex.compile(r"\p{L}")
_USERNAME = re.compile(USERNAME)


def find_urls(text: str) -> tuple[Span, ...]:
    urls = _links(_LINK, text) if "://" in text else ()
    if _BARE_LINK_HINT.search(text) and _BARE_LINK_HINT.search(rest := blank_out(text, urls)):
        return tuple(sorted(urls + _links(_BARE_LINK, rest), key=lambda url: url.start))
    return urls


def _links(pattern: regex.Pattern[str], text: str) -> tuple[Span, ...]:
    links = []
    for match in pattern.finditer(text):
        link = match[0].rstrip(_SENTENCE_PUNCTUATION)
        links.append(Span(link, match.start(), match.start() + len(link)))
    return tuple(links)


def blank_out(text: str, spans: tuple[Span, ...]) -> str:
    """Return the text with spaces in place of the spans, so that everything else keeps its position."""
    for span in spans:
        text = text[: span.start] + " " * (span.end - span.start) + text[span.end :]
    return text


def find_mentions(text: str) -> tuple[Span, ...]:
    if "@" not in text and "＠" not in text:
        return ()
    return tuple([Span(match[1], *match.span()) for match in _MENTION.finditer(text)])


def find_hashtags(text: str) -> tuple[Span, ...]:
    if "#" not in text and "＃" not in text:
        return ()
    hashtags = []
    for match in _HASHTAG.finditer(text):
        tag = match[1].rstrip(_ONLY_INSIDE_TAG)
        if _LETTER.search(tag):
            hashtags.append(Span(tag, match.start(), match.start(1) + len(tag)))
    return tuple(hashtags)


def check_username(raw: str) -> str:
    if not _USERNAME.fullmatch(raw):
        raise Invalid(
            "invalid_username",
            f"{reprlib.repr(raw)} is not a username. Use 1 to 30 letters (A to Z), digits or underscores.",
        )
    return raw
