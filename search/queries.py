"""Builds the server's queries.

A score is a count of things that match, never BM25. It so depends on the document alone: a page's cursor stays true
while the index changes, and no ranking tells how often a word occurs in tweets that the viewer may not see.
"""

from typing import Any

from core.ids import MAX_ID, first_id_at
from core.search import Search, Term
from core.users import handle_of
from search.analysis import is_unspaced, prepare

Clause = dict[str, Any]


def tweet_query(search: Search, scored: bool) -> Clause:
    # Plain words are matched together, so that the analyzer can drop the stop words among them.
    words = [str(group[0].value) for group in search if len(group) == 1 and _is_plain(group[0])]
    required = [
        _any([_clause(term) for term in group]) for group in search if len(group) > 1 or not _is_plain(group[0])
    ]
    if words:
        required.append(_words(" ".join(words)))
    return {"bool": {"filter": required, "should": _points(search, words) if scored else []}}


def user_query(typed: str) -> Clause:
    """The exact username, then usernames that start so, then whole words of a name, then their beginnings."""
    handle, text = handle_of(typed.removeprefix("@")), prepare(typed)
    in_names = _phrase("names", text) if is_unspaced(text) else _all_of("names", text)
    ways = {
        8: {"term": {"handle": handle}},
        4: {"prefix": {"handle": handle[:31]}},
        2: _phrase("names.whole", text),
        1: in_names,
    }
    return _any([_worth(points, clause) for points, clause in ways.items()])


def _points(search: Search, words: list[str]) -> list[Clause]:
    """Two for each word in its exact form, one for each alternative that matches, and one for the words in a row."""
    wanted = [(term, len(group) > 1) for group in search for term in group if not term.excluded]
    points = [_worth(2, _all_of("text", prepare(str(term.value)))) for term, _ in wanted if term.kind == "word"]
    points += [_worth(1, _clause(term)) for term, is_alternative in wanted if is_alternative]
    if len(words) > 1:
        points.append(_worth(1, _phrase("text.stems", prepare(" ".join(words)))))
    return points


def _is_plain(term: Term) -> bool:
    return term.kind == "word" and not term.excluded and not is_unspaced(str(term.value))


def _clause(term: Term) -> Clause:
    if term.excluded:
        return {"bool": {"must_not": _clause(term._replace(excluded=False))}}
    match term:
        case Term("word", str(text)) if not is_unspaced(text):
            return _words(text)
        case Term("word" | "phrase", str(text)):
            return _phrase("text", prepare(text))
        case Term("since" | "until" as kind, int(time)):
            return {"range": {"id": {"gte" if kind == "since" else "lt": min(max(first_id_at(time), 0), MAX_ID)}}}
        case Term("media"):
            return {"term": {"media": True}}
    return {"term": {{"hashtag": "hashtags", "mention": "mentions", "from": "author"}[term.kind]: str(term.value)}}


def _words(text: str) -> Clause:
    """If they are all stop words, the stems match nothing, and the words count as they are."""
    return _any([_all_of(field, prepare(text)) for field in ("text.stems", "text")])


def _all_of(field: str, text: str) -> Clause:
    return {"match": {field: {"query": text, "operator": "and"}}}


def _phrase(field: str, text: str) -> Clause:
    return {"match_phrase": {field: text}}


def _any(clauses: list[Clause]) -> Clause:
    return clauses[0] if len(clauses) == 1 else {"bool": {"should": clauses, "minimum_should_match": 1}}


def _worth(points: int, clause: Clause) -> Clause:
    return {"constant_score": {"filter": clause, "boost": points}}
