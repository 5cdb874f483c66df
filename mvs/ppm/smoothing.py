"""From counts to probabilities: Equations 1, 5 and 6 and Table 4 of Hedges & Wiggins.

The equations recurse from a long context to ever shorter ones. Here that is a loop: at each order,
the context's followers receive a part of the probability that is `left`, and the rest escapes to
the order below. The paper's tables came from IDyOM, which also excludes and rescales, so we do too.
docs/model.md has the exact rules, and notebook 01 builds them up in plain Python.
"""

from functools import partial
from typing import Any, NamedTuple

from ..support.compiled import inlined

ESCAPES = "ABCDX"
A, B, C, D, X = range(5)
UNBOUNDED = 2**30
SMALLEST = 1e-30  # escaping never leaves less than this, so that no surprise is infinite


class Smoothing(NamedTuple):
    """The choices of §4.1.4."""

    escape: int
    bound: int
    interpolated: bool
    update_exclusion: bool
    exclusion: bool
    rules_2016: bool


class Followers(NamedTuple):
    """What has followed one context, of the present alphabet. Compiled code cannot make lists."""

    places: Any  # where each follower is in the alphabet
    counts: Any  # how often it has followed
    seen: Any  # by place: whether that symbol has followed a longer context


@inlined
def discount(escape: int) -> float:
    """Table 4: what an escape method takes from the count of each follower."""
    return 1.0 if escape == B else 0.5 if escape == D else 0.0


@inlined
def novel_count(escape: int, types: int, singletons: int) -> float:
    """Table 4: the count that it gives to novel symbols, from the type counts t and t₁."""
    if escape == A:
        return 1.0
    if escape == X:
        return singletons + 1.0
    return types / 2 if escape == D else types


@inlined
def blend(smoothing: Smoothing, followers: Followers, types: int, left: float, p: Any) -> float:
    """Add to `p` the part of `left` that goes to one context's followers. Returns what escapes."""
    places, counts, seen = followers
    less, total, counted, singletons = discount(smoothing.escape), 0, 0, 0
    for index in range(types):
        # Exclusion: had a symbol of a longer context occurred, we would not have escaped to here.
        included = not (smoothing.exclusion & seen[places[index]])
        total += counts[index] * included
        counted += included
        singletons += counts[index] == 1

    # Equation 1, with room made for novel symbols: α = count - less and γ = novel, over their sum.
    known, novel = total - less * counted, novel_count(smoothing.escape, types, singletons)
    unit = left / (known + novel) if known > 0 else 0.0
    for index in range(types):
        # Interpolation (Equation 6) adds at every order. Backoff (Equation 5) serves a symbol once.
        if smoothing.interpolated or not seen[places[index]]:
            p[places[index]] += unit * (counts[index] - less)
        seen[places[index]] = True
    return max(unit * novel, SMALLEST) if known > 0 else left


@inlined
def finish(smoothing: Smoothing, followers: Followers, types: int, left: float, p: Any) -> None:
    """Add order -1, and scale to sum 1. `types` is the number of symbols seen at order 0."""
    base = left / (len(p) + 1 - types if smoothing.exclusion else len(p))
    scale = 1 / _add_base(p, base, smoothing.interpolated)
    for place in range(len(p)):
        p[place] *= scale
        followers.seen[place] = False


@partial(inlined, fastmath={"reassoc"})  # so that it may add up several numbers at a time
def _add_base(p: Any, base: float, interpolated: bool) -> float:
    """Give `base` to every symbol or, under backoff, to those not yet served. Returns the sum."""
    total = 0.0
    for place in range(len(p)):
        p[place] += base if interpolated | (p[place] == 0) else 0.0
        total += p[place]
    return total
