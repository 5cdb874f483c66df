"""Learning a sequence, one symbol at a time. Symbols are positive integers."""

from typing import Any

import numpy as np

from ...support.compiled import compiled, inlined
from .counts import count_occurrence, share_count
from .tables import NONE, ROOT, Tables, change, redirect

END = np.uint32(0)  # the follower that closes every piece; it is never predicted
UNDEFINED = 0  # in a sequence, an event that is skipped


@compiled
def learn_pieces(tables: Tables, symbols: Any, ends: Any, rows: Any, rules_2016: bool) -> None:
    """Learn `symbols[rows]`. `ends` is true on the last event of each piece."""
    for row in rows:
        if symbols[row] != UNDEFINED:
            learn_symbol(tables, symbols[row], rules_2016)
        if ends[row]:
            learn_end(tables)


@inlined
def learn_symbol(tables: Tables, symbol: Any, rules_2016: bool) -> None:
    """Count a symbol as a follower of every suffix of the history."""
    head, states = tables.heads[0], tables.states
    state, new, match = head.history, NONE, ROOT
    edge = find_edge(tables, state, symbol)
    if edge == NONE:
        new = _add_state(tables, states[state].length + 1)
    escaped = False
    while edge == NONE and state != NONE:
        escaped |= states[state].followers > 0
        _add_edge(tables, state, symbol, new)
        state = states[state].link
        edge = find_edge(tables, state, symbol)

    if edge != NONE:  # `state` is the longest suffix that this symbol has followed before
        match = tables.edges[edge].target
        if states[match].length > states[state].length + 1:
            match = _split(tables, state, symbol, match)
        if escaped or not rules_2016:
            change(tables, match).excluded += 1
    if new != NONE:
        states[new].link = states[new].up = match
    head.history = new if new != NONE else match
    head.learnt += 1
    count_occurrence(tables, head.history)


@inlined
def learn_end(tables: Tables) -> None:
    """Close a piece. Only the presence of the end marker matters, so it is not counted."""
    state = tables.heads[0].history
    while state != NONE and find_edge(tables, state, END) == NONE:
        _add_edge(tables, state, END, NONE)
        state = tables.states[state].link
    tables.heads[0].history = ROOT


@inlined
def find_edge(tables: Tables, state: Any, symbol: Any) -> Any:
    for edge in edges_of(tables, state):
        if tables.edges[edge].symbol == symbol:
            return edge
    return NONE


@inlined
def edges_of(tables: Tables, state: Any) -> range:
    row = tables.states[state]
    return range(row.edge, row.edge + row.followers)


@inlined
def _split(tables: Tables, state: Any, symbol: Any, target: Any) -> Any:
    """Move the contexts of `target` that are occurring again into a state of their own."""
    states = tables.states
    shorter = _add_state(tables, states[state].length + 1)
    states[shorter].edge = _copy_edges(tables, target, states[target].followers)
    states[shorter].followers = states[target].followers
    share_count(tables, target, shorter)
    link = states[shorter].link = states[target].link
    change(tables, target).link = shorter
    while states[state].length >= states[link].length:
        redirect(tables, find_edge(tables, state, symbol), shorter)
        state = states[state].link
    return shorter


@inlined
def _add_state(tables: Tables, length: int) -> Any:
    state = tables.heads[0].states
    tables.heads[0].states += 1
    tables.states[state] = tables.states[NONE]
    row = tables.states[state]
    row.row, row.length, row.followers, row.excluded = state, length, 0, 1
    row.saved = tables.heads[0].depth  # undoing drops it, so it needs no journalling
    return state


@inlined
def _add_edge(tables: Tables, state: Any, symbol: Any, target: Any) -> None:
    row = change(tables, state)
    if row.followers & (row.followers - 1) == 0:  # 0 or a power of two, so its room is used up
        row.edge = _copy_edges(tables, state, row.followers + 1)
    edge = tables.edges[row.edge + row.followers]
    edge.symbol, edge.target = symbol, target
    row.followers += 1


@inlined
def _copy_edges(tables: Tables, state: Any, needed: int) -> Any:
    """Copy a state's edges to fresh room for a power of two of them, and say where that starts."""
    start, room = tables.heads[0].edges, min(needed, 1)
    while room < needed:
        room *= 2
    tables.heads[0].edges += room
    for place, edge in enumerate(edges_of(tables, state)):
        tables.edges[start + place] = tables.edges[edge]
    return start
