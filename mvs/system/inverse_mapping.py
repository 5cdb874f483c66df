"""The inverse mapping (§6.1): from a viewpoint's symbols back to the values of a target.

A memory predicts symbols, such as the interval +2, and we want values, such as the pitch 62. So at
each event we ask which symbol every value would give. Those symbols are the *present alphabet*,
over which the memory predicts. Each symbol's probability is then shared evenly among the values
that give it, and any attribute that is not the target is summed out (Equation 7). A merged target
has all the attributes, so nothing is summed out, and it keeps their joint distribution (§5.1).

Events with the same context, such as the same previous pitch, give the same answers. They are in
one *situation*, and the answers are worked out once for each.
"""

from typing import Any, NamedTuple

import numpy as np

from ..support.compiled import compiled, vectorised
from ..viewpoints import Link
from ..viewpoints.symbols import (
    PresentAlphabets,
    Symbols,
    Vocabulary,
    distinct,
    numbered,
    situations,
)
from .alphabets import Alphabets
from .combination import IMPOSSIBLE, logs_and_entropy
from .targets import Target

TABLE_CELLS = 2**22  # situations × values that may be worked out ahead, for the whole table


class WayBack(NamedTuple):
    """From symbols to one target. The joint values (across) are in the order of the target's."""

    places: np.ndarray  # [situation, value]: where in the alphabet that value's symbol is
    shares: np.ndarray  # [situation, value]: 1 over the number of values that give that symbol
    log_sharers: np.ndarray  # [situation, place]: the logarithm of that number
    sizes: np.ndarray  # [situation]: how many places there are
    starts: np.ndarray  # where the joint values of each of the target's values start
    sums_out: bool  # whether the viewpoint predicts an attribute that the target lacks
    is_identity: bool  # whether the symbols are the target's values, in their order


class Table(NamedTuple):
    """The answers for some situations. Each array has a row for each."""

    symbols: np.ndarray  # these three are as in `PresentAlphabets`
    sizes: np.ndarray
    vocabulary: Vocabulary
    ways_back: dict[str, WayBack]  # for each target


class InverseMapping:
    """One viewpoint's way back to each of the targets that it predicts, in one table."""

    def __init__(
        self, viewpoint: Link, symbols: Symbols, alphabets: Alphabets, targets: list[Target]
    ) -> None:
        self.parts, self.symbols, self.events = viewpoint.parts, symbols, symbols.events
        self.values = alphabets.joint(viewpoint.reads)  # of all the attributes that it reads
        self.rules = alphabets.rules_for(viewpoint.reads, self.values)
        self.width = len(next(iter(self.values.values())))
        # Where the viewpoint is undefined nothing is predicted, so any situation will do.
        rows = alphabets.predicted
        defined = rows[symbols.numbers[rows] > 0]
        self.situation, self.examples = situations(
            [*self.parts, *self.rules], self.values, self.events, defined if len(defined) else rows
        )
        self.situation[rows] = np.maximum(self.situation[rows], 0)

        # For each target, the joint values in the order of the target's values, and where each of
        # those starts. Root⊗ChordType, for the target Root, has a run of 12 for each root.
        self.targets = [target for target in targets if viewpoint.predicts(target.attributes)]
        self.runs = []
        for target in self.targets:
            columns = alphabets.index(target.values, self.values)
            order = np.argsort(columns, kind="stable")
            starts = np.searchsorted(columns[order], np.arange(target.size + 1))
            self.runs.append((order, starts.astype(np.uint32)))
        small = len(self.examples) * self.width <= TABLE_CELLS
        self.every_situation = self._tabulate(self.examples) if small else None

    def present_alphabets(self, rows: np.ndarray) -> tuple[PresentAlphabets, dict[str, WayBack]]:
        """The symbols that could occur at each of some rows, and the ways back from them."""
        situation, table = self.situation[rows], self.every_situation
        if table is None:
            predicted = situation >= 0
            needed, situation[predicted] = np.unique(situation[predicted], return_inverse=True)
            table = self._tabulate(self.examples[needed])
        return PresentAlphabets(situation, *table[:3]), table.ways_back

    def _tabulate(self, rows: np.ndarray) -> Table:
        """Ask which symbol each value would give, in the situations of these rows."""
        parts = [part.of_every_value(self.values, self.events, rows) for part in self.parts]
        given = np.empty((len(rows), self.width), np.uint32)
        given[:], vocabulary = numbered(parts, self.symbols.vocabulary)
        for rule in self.rules:
            given *= rule.of_every_value(self.values, self.events, rows)  # 0 if it cannot occur

        # Group the values that give one symbol in one situation, and let one stand for each group.
        group, chosen = distinct([np.arange(len(rows))[:, None] * (len(vocabulary) + 1) + given])
        stands = np.zeros(given.shape, bool)
        stands.flat[chosen] = given.flat[chosen] > 0
        sizes, place = stands.sum(axis=1, dtype=np.int32), stands.cumsum(axis=1) - 1
        used, sharers = np.arange(sizes.max()) < sizes[:, None], np.bincount(group.ravel())[group]
        symbols, log_sharers = np.zeros(used.shape, np.uint32), np.zeros(used.shape)
        symbols[used], log_sharers[used] = given[stands], np.log(sharers[stands])
        places = np.maximum(place.flat[chosen], 0).astype(np.uint32)[group]
        shares, ways_back = (given > 0) / sharers, {}

        for target, (order, starts) in zip(self.targets, self.runs, strict=True):
            in_order = places.take(order, axis=1), shares.take(order, axis=1)
            sums_out = len(self.values) > len(target.values)
            identity = [*target.values] == [*self.values] and bool(stands.all())
            way_back = WayBack(*in_order, log_sharers, sizes, starts, sums_out, identity)
            ways_back[target.name] = way_back
        return Table(symbols, sizes, vocabulary, ways_back)


def to_values(p: np.ndarray, situations: np.ndarray, way: WayBack) -> tuple[np.ndarray, np.ndarray]:
    """From the probabilities of symbols, a target's log-probabilities and their entropy."""
    of_values = np.empty((len(p), len(way.starts) - 1), p.dtype)
    if way.sums_out:
        _share_and_sum(p, situations, way, of_values)
        return logs_and_entropy(of_values)
    # Logarithms are slow, so take those of the symbols, which are fewer. That of 0 is slower still.
    log_p, entropy = p + np.finfo(p.dtype).tiny, np.empty(len(p), p.dtype)
    np.log(log_p, out=log_p)
    _share(p, log_p, situations, way.log_sharers, way.sizes, entropy)
    if way.is_identity:
        return log_p, entropy
    _look_up(log_p, situations, way.places, way.shares, of_values)
    return of_values, entropy


@vectorised
def _share(p: Any, log_p: Any, situations: Any, log_sharers: Any, sizes: Any, entropy: Any) -> None:
    """Make `log_p` that of each value that gives the symbol, and find the values' entropy."""
    for event in range(len(p)):
        situation, total = situations[event], p.dtype.type(0)
        for place in range(sizes[situation]):
            log_p[event, place] -= log_sharers[situation, place]
            total -= p[event, place] * log_p[event, place]
        entropy[event] = total


@vectorised
def _look_up(log_p: Any, situations: Any, places: Any, shares: Any, out: Any) -> None:
    """Give each value that can occur the entry of its symbol."""
    lowest = out.dtype.type(IMPOSSIBLE)
    for event in range(len(out)):
        situation = situations[event]
        for value in range(out.shape[1]):
            share = log_p[event, places[situation, value]]
            out[event, value] = share if shares[situation, value] > 0 else lowest


@compiled
def _share_and_sum(p: Any, situations: Any, way: WayBack, out: Any) -> None:
    """A value of the target gets the shares of all the joint values that have it."""
    for event, situation in enumerate(situations):
        of_symbols, places, shares = p[event], way.places[situation], way.shares[situation]
        for value in range(out.shape[1]):
            total = 0.0
            for joint in range(way.starts[value], way.starts[value + 1]):
                total += of_symbols[places[joint]] * shares[joint]
            out[event, value] = total
