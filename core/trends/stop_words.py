"""The words that are never a term."""

from functools import cache

from stop_words import get_stop_words

from core.language import Language
from core.text import fold_case

# The package's English list has 1,300 words, among them "fire", "world" and "computer", which must be able to trend.
_ENGLISH = """
about above after again against all also am an and any are aren't as at be because been before being below between both
but by can can't cannot cant could couldn't did didn't didnt do does doesn't doing don't dont down during each even ever
few for from get gets getting got had hadn't has hasn't have haven't having he he'd he'll her here hers herself him
himself his how i'd i'll i'm i've if im in into is isn't it it'll its itself just let me more most much must my myself
no nor not now of off on once one only or other our ours out over own same shall she she'd she'll should shouldn't so
some still such than that the their theirs them themselves then there these they they'd they'll they're they've this
those through to too under until up us very was wasn't we we'd we'll we're we've were weren't what when where which
while who whom why will with won't would wouldn't yes yet you you'd you'll you're you've your yours yourself
"""
# What pasted retweets and escaped HTML leave in any language.
_LEFTOVERS = ("rt", "via", "amp", "lt", "gt")


@cache
def stop_words_of(language: Language) -> frozenset[str]:
    own = _ENGLISH.split() if language.name == "english" else get_stop_words(language.name)
    return frozenset(map(fold_case, (*own, *_LEFTOVERS, *language.stop_words)))
