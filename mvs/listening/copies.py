"""Finding the near-copies of a piece: the same tune in another key, version or excerpt.

The test is one of compression. Two pieces are near-copies if knowing the longer one saves a good
share of the bits that the shorter one costs. What the style makes likely costs little to begin
with, so sharing it proves little. docs/copies.md gives the rule and its error rates.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from math import log2
from operator import ne
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..chords import categorise
from ..events import Events
from ..support.compiled import compiled
from ..support.progress import progress
from ..viewpoints.harmonic import TYPE_CLASSES, type_class
from .defaults import kind_of

SHARE = 0.5  # of the shorter piece's bits that a near-copy saves
EVIDENCE = 16.0  # bits saved; fewer can be chance
SLIP = 3.0  # bits to change, add or drop an event
JUMP = 5.0  # bits to start copying, beyond those that say where from
DEAREST = 6.0  # bits for one event, so that a few odd ones do not decide
SEED = 3  # moves in a run that makes a training piece worth comparing
REPEAT = 6  # moves in a run that costs nothing the second time
PATIENCE = 20  # comparisons in a row that fail before the search ends
LONGEST = 500  # events of the shorter piece that are compared
STRETCH = 5000  # events of the longer piece that they are compared with
HITS = 100_000  # places of a piece's runs that are looked at, those of the rarest runs first
SHORTEST = 8  # events in a piece that is a copy for being the same throughout
SHIFTS = np.subtract.outer(range(12), range(12)) % 12  # [to, from], of pitch classes


Exact = tuple[Any, ...]  # what a piece's copies in other keys agree in, event by event


class Outline(NamedTuple):
    """A piece without its rhythm, octaves and repeated events, and with coarse chord types."""

    symbols: np.ndarray  # 12 × the type + the pitch class
    moves: tuple[int, ...]  # 12 × the type + the interval that leads to it


def near_copies(
    events: pd.DataFrame, train: pd.DataFrame, columns: Sequence[str] = ()
) -> pd.DataFrame:
    """The training pieces that are the same tune as each of some others, in any key.

    Notebook 09 teaches it.

    Parameters
    ----------
    events
        The pieces to look for. What is found for one does not depend on the others.
    train
        The pieces to look among.
    columns
        A table of neither melodies nor chords has only exact copies: pieces that agree in these
        columns, or by default in all that the tables share.

    Returns
    -------
    pandas.DataFrame
        A row for each `piece` and `copy` of it, with the `share` of bits that the copy saves.

    Examples
    --------
    >>> mvs.near_copies(tunes[:24].assign(piece="mine", Pitch=tunes.Pitch + 5), tunes)
      piece    copy  share
    0  mine  tune 0    1.0
    """
    ours, theirs = Events(events), Events(train)
    kind = kind_of(ours) if kind_of(ours) == kind_of(theirs) else "symbols"
    columns = columns or [str(name) for name in events if name != "piece" and name in train]
    known = list(_describe(theirs, kind, columns))
    sought = known if events is train else list(_describe(ours, kind, columns))
    versions: dict[Exact, list[int]] = defaultdict(list)  # identical pieces count once
    for number, (exact, _) in enumerate(known):
        versions[exact].append(number)
    groups, library = [*versions.values()], _Library([*dict(known).values()])
    alike = defaultdict(list)
    for exact in versions if kind != "symbols" else ():
        for key in _all_but_one(exact):
            alike[key].append(exact)

    rows = []
    pieces = progress(ours.names, desc="Finding copies", unit="piece")
    for name, (exact, outline) in zip(pieces, sought, strict=True):
        found = {n: share for group, share in library.search(outline) for n in groups[group]}
        if len(exact) >= SHORTEST:  # the same throughout, or but for one event, however plain
            for other in {other for key in _all_but_one(exact) for other in alike.get(key, ())}:
                if sum(map(ne, exact, other)) == 1:
                    found |= dict.fromkeys(versions[other], 1 - 1 / len(exact))
            found |= dict.fromkeys(versions.get(exact, []), 1.0)
        rows += [(name, theirs.names[number], found[number]) for number in sorted(found)]
    return pd.DataFrame(rows, columns=["piece", "copy", "share"])


def _all_but_one(exact: Exact) -> list[tuple[int, int, int]]:
    """Keys, of which two pieces of one length share one if they differ in a single event."""
    places = range(SHORTEST if len(exact) >= SHORTEST else 0)
    parts = [hash(exact[place::SHORTEST]) for place in places]
    return [(len(exact), n, hash((*parts[:n], *parts[n + 1 :]))) for n in places]


def _describe(events: Events, kind: str, columns: Sequence[str]) -> Iterator[tuple[Exact, Outline]]:
    """For each piece, what an exact copy in any key would agree in, and its outline."""
    start = events.starts[events.piece]
    if kind == "melodies":
        pitch = events["Pitch"].astype(int)
        exact, symbols = [pitch - pitch[start]], pitch % 12
    elif kind == "chords":
        root, types = _roots_and_types(events)
        sounding = np.append(np.flatnonzero(root >= 0), 0)
        first = root[sounding[np.searchsorted(sounding[:-1], start)]]
        exact = [
            np.where(root < 0, -1, (root - first) % 12),
            TYPE_CLASSES.index.get_indexer(pd.Index(types)),
        ]
        symbols = np.where(root < 0, -1, 12 * type_class("MajType", types) + root)
    else:
        exact, symbols = [events[name] for name in columns], np.full(len(events), -1)
    for rows in events.spans():
        kept = [symbol for symbol, _ in groupby(symbols[rows][symbols[rows] >= 0].tolist())]
        moves = tuple(new - new % 12 + (new - old) % 12 for old, new in pairwise(kept))
        values = zip(*(column[rows].tolist() for column in exact), strict=True)
        yield tuple(values), Outline(np.array(kept, np.int64), moves)


def _roots_and_types(events: Events) -> tuple[np.ndarray, np.ndarray]:
    """Of a table that has only the bass and what is above it, the bass serves as the root."""
    if "ChordType" in events.table:
        return events["Root"].astype(int), events["ChordType"]
    codes, sets = pd.factorize(events["AboveBass"])
    types = [categorise({int(n) for n in re.findall(r"\d+", str(each))}) for each in sets]
    return events["Bass"].astype(int), np.array(types, object)[codes]


class _Library:
    """The training pieces, indexed by their short runs of moves."""

    def __init__(self, outlines: Sequence[Outline]) -> None:
        self.outlines = outlines
        counts = np.zeros((48, 48))  # of each move after each move
        for pair, count in Counter(p for each in outlines for p in pairwise(each.moves)).items():
            counts[pair] += count
        overall = counts.sum(axis=0) + 0.25
        counts += 12 * overall / overall.sum()  # a few pieces say little about pairs of moves
        self.bits = np.minimum(-np.log2(counts / counts.sum(axis=1, keepdims=True)), DEAREST)
        self.costs = [self._costs(each) for each in outlines]
        self.totals = [each.sum() for each in self.costs]
        places = defaultdict(list)
        for number, outline in enumerate(outlines):
            for run, pitch_class in _runs(outline):
                places[run].append((number, pitch_class))
        self.places = {run: np.transpose(found) for run, found in places.items()}

    def search(self, piece: Outline) -> Iterator[tuple[int, float]]:
        """The number of each near-copy, and the share of bits that it saves."""
        shares: dict[int, float] = {}
        costs, failures = self._costs(piece), 0
        if costs.sum() < EVIDENCE + JUMP + log2(SEED + 1):  # too plain to save enough
            return
        total = costs.sum()
        for number, shift in self._candidates(piece):
            other = self.outlines[number].symbols
            other = other - other % 12 + (other + shift) % 12
            shorter, bits, longer = piece.symbols, costs, other
            if self.totals[number] < total:
                shorter, bits, longer = other, self.costs[number], piece.symbols
            shorter, bits, jump = shorter[:LONGEST], bits[:LONGEST], JUMP + log2(len(longer))
            source = _likeliest_stretch(shorter, longer)
            saved = _saving(shorter, bits, source, jump, np.full(len(source) + 1, -np.inf))
            share = min(1.0, (saved + jump) / bits.sum()) if saved >= EVIDENCE else 0.0
            if share >= SHARE:
                shares[number], failures = max(share, shares.get(number, 0.0)), 0
            elif (failures := failures + 1) == PATIENCE:
                break
        yield from shares.items()

    def _candidates(self, piece: Outline) -> Iterator[tuple[int, int]]:
        """Training pieces, each with a transposition, that share rare runs: the best first."""
        hits = [(self.places[run], own) for run, own in _runs(piece) if run in self.places]
        if sum(places.shape[1] for places, _ in hits) > HITS:  # or time would grow as the square
            hits.sort(key=lambda hit: hit[0].shape[1])
            hits = hits[: 1 + np.searchsorted(np.cumsum([p.shape[1] for p, _ in hits]), HITS)]
        if hits:
            keys = [12 * numbers + SHIFTS[own][theirs] for (numbers, theirs), own in hits]
            sizes = np.array([len(each) for each in keys])
            rarity = np.repeat(np.log2(1 + len(self.outlines) / sizes), sizes)
            options, scores = _totals(np.concatenate(keys), rarity, 12 * len(self.outlines))
            best = scores >= np.partition(scores, cut := max(0, len(scores) - 100))[cut]
            for some in best, ~best:  # the rest are seldom needed, and slow to sort
                for key in options[some][np.lexsort([options[some], -scores[some]])].tolist():
                    yield divmod(key, 12)

    def _costs(self, piece: Outline) -> np.ndarray:
        """The bits of each event, given the move before. Music heard earlier is free."""
        moves = np.array(piece.moves, int)
        costs = np.append(0, self.bits[np.roll(moves, 1), moves])
        heard = set()
        for end in range(REPEAT, len(moves) + 1):
            run = piece.symbols[end - REPEAT : end + 1].tobytes()
            if run in heard:
                costs[end - REPEAT + 1 : end + 1] = 0
            heard.add(run)
        return costs


def _totals(keys: np.ndarray, weights: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys and the sum of each one's weights, in a time that ignores their `limit`."""
    last = np.empty(limit, np.intp)
    last[keys] = np.arange(len(keys))
    totals = np.bincount(last[keys], weights)
    places = np.flatnonzero(totals > 0)
    return keys[places], totals[places]


def _runs(piece: Outline) -> list[tuple[tuple[int, ...], int]]:
    """Each distinct run of `SEED` moves, with the pitch class that it starts on."""
    runs = zip(*(piece.moves[offset:] for offset in range(SEED)), strict=False)
    return list(dict.fromkeys(zip(runs, (piece.symbols % 12).tolist(), strict=False)))


def _likeliest_stretch(piece: np.ndarray, source: np.ndarray) -> np.ndarray:
    """Of a very long source, the `STRETCH` events that hold the most of the piece's runs."""
    if len(source) <= STRETCH:
        return source
    ours, theirs = (np.convolve(each, 48 ** np.arange(REPEAT)) for each in (piece, source))
    shared = pd.Index(np.unique(ours)).get_indexer(pd.Index(theirs))
    half = STRETCH // 2  # stretches overlap, so that one of them holds the whole passage
    starts = range(0, len(source) - half, half)
    start = max(starts, key=lambda at: len(pd.unique(shared[at : at + STRETCH])))
    return source[start : start + STRETCH]


@compiled
def _saving(
    piece: np.ndarray, costs: np.ndarray, source: np.ndarray, jump: float, copying: np.ndarray
) -> float:
    """The most bits that can be saved by copying passages of `piece` from `source`.

    `copying` is room for the saving so far, by place in the source.
    """
    best = 0.0
    for event in range(len(piece)):
        afresh, diagonal = best - jump, -np.inf
        for place in range(1, len(source) + 1):
            gain = costs[event] if piece[event] == source[place - 1] else -SLIP
            step = max(diagonal, afresh) + gain
            diagonal = copying[place]
            copying[place] = max(step, diagonal - SLIP, copying[place - 1] - SLIP)
            best = max(best, copying[place])
    return best
