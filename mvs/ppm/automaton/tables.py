"""The flat tables that hold a memory, and the journal that takes back what it has learnt.

A memory is a suffix automaton. A *state* stands for the contexts that have ended at exactly the
same places, so they share their followers: its longest context, and that context's suffixes down
to, but without, the longest context of its `link`. An *edge* leads from a state, by one follower,
to the state of context + follower. Row 0 of each table means "none".
"""

from typing import Any, NamedTuple

import numpy as np

from ...support.compiled import compiled, inlined

NONE, ROOT = np.uint32(0), np.uint32(1)  # ROOT is the state of the empty context

STATE = np.dtype(
    [
        ("length", np.int32),  # of the longest context
        ("link", np.uint32),  # the state of the next shorter suffix
        ("full", np.int32),  # how often the contexts have occurred; read it with `full_count`
        ("excluded", np.int32),  # the same under update exclusion, for the longest context
        ("edge", np.uint32),  # the first of its edges, which lie side by side
        ("followers", np.int32),  # the number of its edges
        ("saved", np.int32),  # the depth of the latest mark under which it was made or journalled
        ("shortcut", np.uint32),  # a state further along the links, which had as many followers
        ("up", np.uint32),  # these three belong to counts.py
        ("left", np.uint32),
        ("right", np.uint32),
        ("row", np.uint32),  # where a journalled copy goes back to
    ]
)
EDGE = np.dtype([("symbol", np.uint32), ("target", np.uint32)])
MOVE = np.dtype([("edge", np.uint32), ("target", np.uint32)])
HEAD = np.dtype(
    [(used, np.uint32) for used in ("states", "edges", "journal", "moves")]
    + [
        ("old_states", np.uint32),  # the rows that are older than the latest mark
        ("old_edges", np.uint32),
        ("depth", np.int32),  # the number of marks in force
        ("learnt", np.int32),  # the number of symbols learnt
        ("history", np.uint32),  # the state of all that has been learnt of the present piece
        ("context", np.uint32),  # the state of its longest suffix that has a follower
        ("matched", np.int32),  # the length of that suffix
        ("inside", np.int32),  # whether a piece is being predicted
    ]
)


class Tables(NamedTuple):
    states: Any
    edges: Any
    journal: Any  # old states, as they were before a change
    moves: Any  # old edges, with the targets that they had
    heads: Any  # the present head, then its copy at each mark


def empty_tables() -> Tables:
    """A memory that knows only the empty context."""
    states, heads = np.zeros(2, STATE), np.zeros(64, HEAD)
    none, root, head = states[NONE], states[ROOT], heads[0]
    none["followers"], none["length"], root["row"] = -1, -1, ROOT
    head["states"], head["edges"], head["history"], head["context"] = 2, 1, ROOT, ROOT
    return Tables(states, np.zeros(1, EDGE), np.zeros(0, STATE), np.zeros(0, MOVE), heads)


def with_room(tables: Tables, symbols: int) -> Tables:
    """The tables, enlarged if need be so that learning this many symbols cannot overrun them."""
    states, edges, journal, moves, _, _, _, learnt, *_ = tables.heads[0].item()
    # A suffix automaton has at most 2 states and 3 edges a symbol, and each state may also have
    # the end marker. Growing by doubling, edges take up to 4 times their own room. An old row is
    # journalled at most once under each mark.
    total = learnt + symbols + 2
    needs = 2 * total, 20 * total, journal + states, moves + edges
    for index, used in enumerate((states, edges, journal, moves)):
        if needs[index] > len(table := tables[index]):
            # Room costs no memory until it is written to, so take enough to last.
            grown = np.empty(5 * max(needs[index], needs[index % 2]) // 2, table.dtype)
            grown[:used].view(np.uint32)[:] = table[:used].view(np.uint32)
            tables = tables._replace(**{Tables._fields[index]: grown})
    return tables


def trimmed(tables: Tables) -> Tables:
    """A copy of tables that have no mark in force, without their spare room and its litter."""
    states, edges = tables.heads[0].item()[:2]
    rows, copy = tables.states[:states].view(np.uint32).copy().view(STATE), empty_tables()
    counts = rows["followers"][ROOT:]
    used = np.repeat(rows["edge"][ROOT:] - counts.cumsum() + counts, counts)
    used += np.arange(len(used))
    copy = copy._replace(states=rows, edges=np.zeros(edges, EDGE))
    copy.edges.view(np.uint64)[used] = tables.edges.view(np.uint64)[used]
    copy.heads[0] = tables.heads[0]
    return copy


@compiled
def mark(tables: Tables) -> int:
    """Note the memory as it stands, for `undo` to return to. Marks nest: returns how deeply."""
    head = tables.heads[0]
    tables.heads[head.depth + 1] = head
    head.depth += 1
    head.old_states, head.old_edges = head.states, head.edges
    return head.depth


@inlined
def change(tables: Tables, state: Any) -> Any:
    """A state's row, for writing. A row from before the latest mark is journalled first."""
    head, row = tables.heads[0], tables.states[state]
    if row.saved != head.depth:
        tables.journal[head.journal] = row
        head.journal += 1
        row.saved = head.depth
    return row


@inlined
def redirect(tables: Tables, edge: Any, target: Any) -> None:
    """Point an edge at a new state."""
    head, row = tables.heads[0], tables.edges[edge]
    if edge < head.old_edges and row.target < head.old_states:
        move = tables.moves[head.moves]
        move.edge, move.target = edge, row.target
        head.moves += 1
    row.target = target


@compiled
def undo(tables: Tables) -> int:
    """Go back to the latest mark, in time proportional to the changes since. Returns its depth."""
    head = tables.heads[0]
    marked = tables.heads[head.depth]
    for entry in range(marked.journal, head.journal):
        tables.states[tables.journal[entry].row] = tables.journal[entry]
    for entry in range(marked.moves, head.moves):
        tables.edges[tables.moves[entry].edge].target = tables.moves[entry].target
    tables.heads[0] = marked
    return head.depth + 1
