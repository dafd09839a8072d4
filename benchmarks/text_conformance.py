"""Compares Wrenfeed's text rules with the conformance files of twitter-text.

python -m benchmarks.text_conformance FOLDER    (the folder that holds extract.yml and validate.yml)
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import yaml

from core.errors import Invalid
from core.text import MAX_TWEET_BYTES, ParsedText, Span, parse_tweet


def _parse(text: str) -> ParsedText:
    return parse_tweet(text, MAX_TWEET_BYTES, allow_empty=True)


def _texts(spans: tuple[Span, ...]) -> list[str]:
    return [span.text for span in spans]


def _indexed(spans: tuple[Span, ...], name: str, **extra: str) -> list[dict[str, Any]]:
    return [{name: span.text, **extra, "indices": [span.start, span.end]} for span in spans]


def _is_whole(spans: tuple[Span, ...], text: str) -> bool:
    return [(span.start, span.end) for span in spans] == [(0, len(text))]


def _is_tweet(text: str) -> bool:
    try:
        parse_tweet(text, 140)
    except Invalid:
        return False
    return True


SECTIONS: dict[str, dict[str, Callable[[str], object]]] = {
    "extract.yml": {
        "mentions": lambda text: _texts(_parse(text).mentions),
        "mentions_with_indices": lambda text: _indexed(_parse(text).mentions, "screen_name"),
        "mentions_or_lists_with_indices": lambda text: _indexed(_parse(text).mentions, "screen_name", list_slug=""),
        "hashtags": lambda text: _texts(_parse(text).hashtags),
        "hashtags_from_astral": lambda text: _texts(_parse(text).hashtags),
        "hashtags_with_indices": lambda text: _indexed(_parse(text).hashtags, "hashtag"),
        "urls": lambda text: _texts(_parse(text).urls),
        "urls_with_indices": lambda text: _indexed(_parse(text).urls, "url"),
    },
    "validate.yml": {
        "tweets": _is_tweet,
        "usernames": lambda text: _is_whole(_parse(text).mentions, text),
        "hashtags": lambda text: _is_whole(_parse(text).hashtags, text),
    },
}


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """Print the passes of each section, and every case where Wrenfeed differs."""
    for file, sections in SECTIONS.items():
        tests = yaml.safe_load((folder / file).read_text(encoding="utf-8"))["tests"]
        for section, answer in sections.items():
            cases = tests[section]
            differences = [(case, found) for case in cases if (found := answer(case["text"])) != case["expected"]]
            click.echo(f"{file} {section}: {len(cases) - len(differences)} of {len(cases)}")
            for case, found in differences:
                click.echo(f"  {case['description']}: {case['text']!r:.200}")
                click.echo(f"    expected {case['expected']!r:.200}\n    found    {found!r:.200}")


if __name__ == "__main__":
    main()
