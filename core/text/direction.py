"""Keeps a name from changing the writing direction of the text round it (Unicode's UAX #9)."""

import re

import regex

from core.users import Account

# Embeddings, overrides and isolates hold until they are closed. The marks LRM, RLM and ALM act like a letter, and stay.
_CONTROLS = re.compile(r"[\u202a-\u202e\u2066-\u2069]")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")


def without_bidi_controls(text: str) -> str:
    """Remove the characters that set a direction for whatever follows them."""
    return text if text.isascii() else _CONTROLS.sub("", text)


def isolate(name: str) -> str:
    """Make a name safe to put in a sentence. One that runs from right to left would turn the whole sentence round."""
    name = without_bidi_controls(name)
    return f"\N{FIRST STRONG ISOLATE}{name}\N{POP DIRECTIONAL ISOLATE}" if _RIGHT_TO_LEFT.search(name) else name


def shown_name(account: Account) -> str:
    """Return the name that people see of a user. One stored by release 0.1.0 may still hold direction controls."""
    return without_bidi_controls(account.display_name) or account.username
