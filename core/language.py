"""The language that search and trends read tweets in."""

from typing import Literal, NamedTuple

# Snowball has a stemmer for each, and both search servers a list of stop words.
LanguageName = Literal[
    "danish",
    "dutch",
    "english",
    "finnish",
    "french",
    "german",
    "hungarian",
    "italian",
    "norwegian",
    "portuguese",
    "romanian",
    "russian",
    "spanish",
    "swedish",
    "turkish",
]


class Language(NamedTuple):
    name: LanguageName = "english"
    # The operator's, beside the language's own.
    stop_words: tuple[str, ...] = ()
    # Pairs of a word, and the word that it is a form of. A word that is paired with itself is left unstemmed.
    stem_overrides: tuple[tuple[str, str], ...] = ()
