"""What PPM asks of the automaton: which contexts match the history, and what has followed them.

A context is given by its state and its order, which is its length.
"""

from typing import Any, NamedTuple

import numpy as np

from ...support.compiled import inlined
from .counts import LONG, full_count
from .learning import edges_of, find_edge
from .tables import NONE, ROOT, Tables, change

ONE = np.uint64(1)  # an unsigned index needs no check for counting from the end
ABSENT = np.uint32(2**32 - 1)


class Index(NamedTuple):
    """Ways to find a symbol without a search, for the length of one call."""

    place: Any  # by symbol: where it is in the present alphabet
    offset: Any  # by symbol: where it is among the root's edges
    known: Any  # one number: how many of those edges have been entered


def blank_index(symbols: int) -> Index:
    return Index(np.full(symbols + 1, ABSENT), np.full(symbols + 1, ABSENT), np.zeros(1, np.int64))


@inlined
def advance(tables: Tables, symbol: Any, bound: int) -> None:
    """Find the longest suffix that has a follower, looking one symbol past the order bound."""
    head, states = tables.heads[0], tables.states
    state, matched = head.context, head.matched
    edge = find_edge(tables, state, symbol)
    while edge == NONE and state != ROOT:
        state = states[state].link
        matched = states[state].length
        edge = find_edge(tables, state, symbol)
    if edge != NONE:
        state, matched = tables.edges[edge].target, min(matched, bound) + 1
    while states[states[state].link].length >= matched or states[state].followers == 0:
        state = states[state].link
    head.context = state if state != NONE else ROOT
    head.matched = min(matched, states[head.context].length)


@inlined
def at_order(tables: Tables, state: Any, order: int) -> Any:
    """The state of a context, given that of the same context or of the one a symbol longer."""
    link = tables.states[state].link
    return link if tables.states[link].length == order else state


@inlined
def is_deterministic(tables: Tables, state: Any) -> bool:
    """Whether a context, other than the empty one, has had just one distinct follower."""
    return state != ROOT and tables.states[state].followers == 1


@inlined
def shortest_alike(tables: Tables, state: Any) -> tuple[Any, int]:
    """The shortest suffix of a context, other than the empty one, that has the same followers."""
    states = tables.states
    last, followers = state, states[state].followers
    while states[last].link != ROOT and states[states[last].link].followers == followers:
        shortcut = states[last].shortcut
        last = shortcut if states[shortcut].followers == followers else states[last].link
    if last != state and states[state].length > LONG:
        change(tables, state).shortcut = last
    return last, states[states[last].link].length + 1


@inlined
def set_alphabet(index: Index, old: Any, new: Any) -> None:
    """Replace the symbols of the present alphabet."""
    for place in range(len(old)):
        index.place[old[place]] = ABSENT
    for place in range(len(new)):
        index.place[new[place]] = place


@inlined
def list_followers(
    tables: Tables, state: Any, order: int, full: bool, alphabet: Any, index: Index, followers: Any
) -> int:
    """List a context's followers in the present alphabet, and return how many there are.

    `full` chooses the full counts over those of update exclusion.
    """
    edges, (places, counts, _), types = tables.edges, followers, np.uint64(0)
    first, known = tables.states[state].edge, tables.states[state].followers
    if state == ROOT and known > 2 * len(alphabet):  # every symbol is here, and few are present
        _index_root(tables, index)
        for place in range(len(alphabet)):
            offset = index.offset[alphabet[place]]
            if offset < known and edges[first + offset].symbol == alphabet[place]:
                count = _count(tables, edges[first + offset].target, order, full)
                places[types], counts[types], types = place, count, types + ONE
    else:
        for edge in edges_of(tables, state):
            found = index.place[edges[edge].symbol]
            if found != ABSENT:
                count = _count(tables, edges[edge].target, order, full)
                places[types], counts[types], types = found, count, types + ONE
    return int(np.int64(types))


@inlined
def _count(tables: Tables, target: Any, order: int, full: bool) -> int:
    """How often a context of this order has been followed by the symbol that leads to `target`."""
    if full:
        return full_count(tables, target)
    return tables.states[target].excluded if tables.states[target].length == order + 1 else 1


@inlined
def _index_root(tables: Tables, index: Index) -> None:
    """Note where the root's newest edges are. Its older ones never change their order."""
    root = tables.states[ROOT]
    for offset in range(index.known[0], root.followers):
        index.offset[tables.edges[root.edge + offset].symbol] = offset
    index.known[0] = root.followers
