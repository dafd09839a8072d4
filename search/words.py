"""Prepares text for the search server's tokenizer: folds spellings, and shows where words begin and end.

Tweets, names and queries all pass through here. A server could do the same only with plugins that not every one has.
"""

import unicodedata

import regex

from core.text.folding import fold_case, without_optional_marks

# A term that stands for a gap, so that no phrase matches across one. No folded text has a capital letter of its own.
GAP = "\N{GREEK CAPITAL LETTER OMEGA}"

_FLAGS = regex.VERBOSE | regex.VERSION1
_EMOJI = r"[\p{Extended_Pictographic}\p{Regional_Indicator}]"

# These scripts mark no word boundaries, or glue particles to words. Each character is made a term, and a word is
# looked for as a phrase of them.
_UNSPACED_LETTER = r"""
    [[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&[\p{L}\p{M}\p{Nl}]]
"""
_UNSPACED = regex.compile(
    rf"""
    (?= {_UNSPACED_LETTER} ) (?P<character> \X )
    (?= (?P<gap> [^\p{{L}}\p{{N}}]*? {_EMOJI} | [^\p{{L}}\p{{M}}\p{{N}}]++ {_UNSPACED_LETTER} )? )
    """,
    _FLAGS,
)
# Joiners and tags stay where they make one emoji of several characters.
_UNSEEN = regex.compile(
    rf"""
    (?! \u200d {_EMOJI} | (?<= [\U0001f3f4\U000e0020-\U000e007e] ) [\U000e0020-\U000e007f] )
    \p{{Default_Ignorable_Code_Point}}
    """,
    _FLAGS,
)
_SKIN_TONE = regex.compile(r"\p{Emoji_Modifier}")

# In other scripts a mark makes another letter or another word, as in パン and ハン.
_ACCENTED = regex.compile(r"([\p{Greek}\p{Arabic}\p{Hebrew}\p{Syriac}])\p{Mn}+")
# Stress marks. The marks of й, ї and ў stay, since those are letters of their own.
_CYRILLIC_STRESS = regex.compile(r"(?<=\p{Cyrillic}\p{Mn}?)[\u0300\u0301]")
# The server folds most Latin letters, after it has looked up stop words by their accents. These it leaves.
_LATIN_MARKS = regex.compile(r"(?<=\p{Latin})\p{Mn}+")
_RARE_LATIN = regex.compile(r"[\u01de-\u01e3\u01ec-\u01ef]")
_DIGIT = regex.compile(r"[\p{Nd}--[0-9]]", _FLAGS)
_SAME_LETTER = str.maketrans(
    {
        "\N{CYRILLIC SMALL LETTER IO}": "\N{CYRILLIC SMALL LETTER IE}",
        "\N{ARABIC LETTER ALEF WASLA}": "\N{ARABIC LETTER ALEF}",
        "\N{ARABIC LETTER ALEF MAKSURA}": "\N{ARABIC LETTER YEH}",
        "\N{ARABIC LETTER FARSI YEH}": "\N{ARABIC LETTER YEH}",
        "\N{ARABIC LETTER KEHEH}": "\N{ARABIC LETTER KAF}",
        "\N{ARABIC LETTER TEH MARBUTA}": "\N{ARABIC LETTER HEH}",
        "\N{HEBREW PUNCTUATION GERESH}": "'",
        "\N{HEBREW PUNCTUATION GERSHAYIM}": '"',
        "\N{LEFT SINGLE QUOTATION MARK}": "'",
        "\N{RIGHT SINGLE QUOTATION MARK}": "'",
        "\N{MODIFIER LETTER APOSTROPHE}": "'",
    }
)

# The tokenizer would keep a word whole across these, as in Dr.Quill. The Catalan l·l is one letter.
_JOINING = regex.compile(r"(?<= [\p{L}\p{M}] ) (?: [.:\u2027] | (?<! l ) \u00b7 ) (?= \p{L} )", _FLAGS)
_CONNECTOR = regex.compile(r"\p{Pc}")

# Where a reader may see either one word or two.
_UNSURE_BOUNDARY = regex.compile(
    r"""
    (?<= \p{L} ) ['\u2018\u2019\u02bc] (?= \p{L} ) (?! [tT]\b )  # O'Brien, but not won't
    | (?<= [\p{L}\p{Nd}] ) (?= [\p{So}\p{No}\u2139] )  # NFKC makes letters of signs such as ™
    | (?<= [\p{So}\p{No}\p{Me}\u2139] ) (?= [\p{L}\p{Nd}] )
    | (?<= \p{Latin} ) (?= [\p{L}--\p{Latin}] )
    | (?<= [\p{L}--\p{Latin}] ) (?= \p{Latin} )
    """,
    _FLAGS,
)
_UNSEEN_BOUNDARY = regex.compile(
    r"(?<= [\p{L}\p{M}\p{N}] ) [\p{Default_Ignorable_Code_Point}--\u00ad]++ (?= [\p{L}\p{N}] )", _FLAGS
)


def prepare(text: str) -> str:
    """Fold a text, and put spaces where the tokenizer must end a word."""
    parted = _CONNECTOR.sub(" ", _JOINING.sub(" ", _fold(text)))
    return parted if parted.isascii() else _UNSPACED.sub(_as_term, parted)


def readings(text: str) -> list[str]:
    """Return what to index: the prepared text and, if its words can be parted further, that reading too."""
    parted = _UNSURE_BOUNDARY.sub(" ", _UNSEEN_BOUNDARY.sub(" ", text))
    return [prepare(text)] if parted == text else [prepare(text), prepare(parted)]


def is_unspaced(text: str) -> bool:
    """Tell whether a text has a character of a script that is matched character by character."""
    return bool(_UNSPACED.search(text))


def is_compound(word: str) -> bool:
    """Tell whether a word has parts that mean it only when they stand together, as `example.com` has."""
    return bool(_JOINING.search(_fold(word)))


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    seen = _SKIN_TONE.sub("", _UNSEEN.sub("", text))
    apart = unicodedata.normalize("NFD", without_optional_marks(fold_case(seen)))
    folded = unicodedata.normalize("NFC", _CYRILLIC_STRESS.sub("", _ACCENTED.sub(r"\1", apart)))
    folded = _RARE_LATIN.sub(lambda letter: unicodedata.normalize("NFD", letter[0]), folded)
    folded = _DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], digit[0])), folded)
    return _LATIN_MARKS.sub("", folded).translate(_SAME_LETTER)


def _as_term(match: regex.Match[str]) -> str:
    return f" {match['character']} {GAP} " if match["gap"] else f" {match['character']} "
