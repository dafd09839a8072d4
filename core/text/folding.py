"""Reduces the spellings of a word to one form, so that they can be compared."""

import unicodedata

import regex

_OPTIONAL = regex.compile(
    r"[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u0652\u0670\u06d6-\u06dc]"
)
_UNSEEN = regex.compile(r"\p{Default_Ignorable_Code_Point}")
# Marks that come and go with letter case: the dot that İ leaves on an i, and accents, which Greek capitals drop.
_CASE_MARKS = regex.compile(r"(?<=i)\u0307+|(?<=\p{Greek})\p{Mn}+")


def fold_case(text: str) -> str:
    """Fold width and letter case, by Unicode's rules for no language in particular."""
    # Case folding can undo the normal form, as it does for ǰ.
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())


def without_optional_marks(text: str) -> str:
    """Remove the vowel marks of Arabic and Hebrew, and the Arabic stroke that only stretches a word."""
    return _OPTIONAL.sub("", text)


def without_unseen(text: str) -> str:
    """Remove joiners, direction marks, variation selectors and whatever else has no shape of its own."""
    return _UNSEEN.sub("", text)


def hashtag_key(tag: str) -> str:
    """Return what all spellings of one hashtag share. Case, width and unseen characters go, and accents stay."""
    if tag.isascii():
        return tag.lower()
    folded = fold_case(tag)
    # I is the capital of both i and the Turkish dotless i, so the three have to be one.
    letters = unicodedata.normalize("NFD", without_optional_marks(without_unseen(folded)).replace("\u0131", "i"))
    return unicodedata.normalize("NFC", _CASE_MARKS.sub("", letters)) or folded


def hashtag_keys(tag: str) -> tuple[str, ...]:
    """Return the keys under which this spelling may be stored: today's, then that of release 0.1.0 if it differs."""
    return tuple(dict.fromkeys((hashtag_key(tag), fold_case(tag))))
