"""Counting an occurrence of a context and of all its suffixes.

Counting means adding 1 to every state along the suffix links. In music that path is short. In a
loop or on a repeated note it is as long as the piece, and walking it would take quadratic time.
So the states of contexts longer than `LONG` form a link-cut tree (Sleator & Tarjan): each stretch
of a path is a splay tree, with shorter contexts to the left, in which a state's count is stored
relative to its parent's. Adding 1 to the top of the tree then counts the whole stretch. The top's
`up` is the state where the path goes on. Nothing outside this file depends on that.
"""

from functools import partial
from typing import Any

from ...support.compiled import inlined
from .tables import NONE, ROOT, Tables, change

LONG = 128  # more than most pieces have, since walking that far is quicker than using the tree


@inlined
def count_occurrence(tables: Tables, state: Any) -> None:
    """Add 1 to the full count of a state and of every state along its links."""
    below = NONE
    while tables.states[state].length > LONG:
        _splay(tables, state)
        row = change(tables, state)
        if row.right != NONE:  # longer contexts that did not occur leave the stretch
            change(tables, row.right).full += row.full
        if below != NONE:
            change(tables, below).full -= row.full
        row.right = below
        below, state = state, row.up
    if below != NONE:
        tables.states[below].full += 1
    while state != ROOT:
        row = change(tables, state)
        row.full += 1
        state = row.link


@inlined
def full_count(tables: Tables, state: Any) -> int:
    """How often a state's contexts have occurred."""
    if tables.states[state].length > LONG:
        _splay(tables, state)
    return tables.states[state].full


@inlined
def share_count(tables: Tables, state: Any, shorter: Any) -> None:
    """Give a state's count to the new state that now follows it along the links."""
    new = tables.states[shorter]
    new.full = full_count(tables, state)
    old = change(tables, state)
    new.up, new.left = old.up, old.left
    old.up, old.left = shorter, NONE
    if new.left != NONE:
        change(tables, new.left).up = shorter


@inlined
def _has_parent(tables: Tables, state: Any) -> bool:
    up = tables.states[tables.states[state].up]
    return up.left == state or up.right == state


@partial(inlined, forceinline=False)  # it is rarely needed, and would crowd every loop
def _splay(tables: Tables, state: Any) -> None:
    """Bring a state to the top of its tree, where its count is absolute."""
    states = tables.states
    while _has_parent(tables, state):
        parent = states[state].up
        if _has_parent(tables, parent):
            in_line = (states[parent].left == state) == (states[states[parent].up].left == parent)
            _rotate(tables, parent if in_line else state)
        _rotate(tables, state)


@inlined
def _rotate(tables: Tables, state: Any) -> None:
    """Swap a state with its parent, keeping the order of the tree and every absolute count."""
    row = change(tables, state)
    parent = change(tables, row.up)
    if _has_parent(tables, parent.row):
        above = change(tables, parent.up)
        if above.left == parent.row:
            above.left = state
        else:
            above.right = state
    if parent.left == state:
        inner = row.right
        parent.left, row.right = inner, parent.row
    else:
        inner = row.left
        parent.right, row.left = inner, parent.row
    if inner != NONE:
        moved = change(tables, inner)
        moved.up = parent.row
        moved.full += row.full
    row.up, parent.up = parent.up, state
    row.full, parent.full = row.full + parent.full, -row.full
