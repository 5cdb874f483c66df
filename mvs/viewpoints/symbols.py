"""From a viewpoint's symbols to the numbers that a memory counts."""

from collections.abc import Container, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..events import Events
from .viewpoint import Link, Viewpoint

Vocabulary = dict[tuple[Any, ...], int]  # the number of each symbol, from 1


class Symbols(NamedTuple):
    """A table of events as one viewpoint sees it."""

    numbers: np.ndarray  # of each event's symbol, and 0 where the viewpoint is undefined
    vocabulary: Vocabulary
    events: Events
    viewpoint: Link = Link(())


class PresentAlphabets(NamedTuple):
    """The symbols that could occur at each event of a block."""

    situation: np.ndarray  # each event's row in the tables below; -1 if it is not to be predicted
    symbols: np.ndarray  # [situation, place]: the alphabet's symbols, and then zeros
    sizes: np.ndarray  # [situation]: how many it has
    vocabulary: Vocabulary  # of these symbols, and of all that have been learnt

    @property
    def predicted(self) -> int:
        """How many of the events are to be predicted."""
        return int(np.count_nonzero(self.situation >= 0))


def observed(viewpoint: Link, events: Events, known: Vocabulary) -> Symbols:
    """The true events' symbols. Those that are `known` keep their numbers."""
    parts, defined = zip(*(part.observe(events) for part in viewpoint.parts), strict=True)
    rows = np.all(defined, axis=0)
    numbers = np.zeros(len(events), np.uint32)
    numbers[rows], vocabulary = numbered([part[rows] for part in parts], known)
    return Symbols(numbers, vocabulary, events, viewpoint)


def situations(
    parts: Sequence[Viewpoint], free: Container[str], events: Events, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Group the rows that have the same contexts, and the same attributes apart from the `free`.

    Returns each event's group, which is -1 outside the rows, and one row of each group.
    """
    known = [array for part in parts for array in part.context_in(events)]
    known += [events[name] for part in parts for name in part.reads if name not in free]
    situation = np.full(len(events), -1, np.int32)
    situation[rows], examples = distinct([array[rows] for array in known]) if known else (0, [0])
    return situation, rows[examples]


def numbered(parts: Sequence[np.ndarray], known: Vocabulary) -> tuple[np.ndarray, Vocabulary]:
    """Number the symbols whose parts are in these arrays, which may need broadcasting."""
    kinds, examples = distinct(parts)
    values = [np.broadcast_to(part, kinds.shape).flat[examples].tolist() for part in parts]
    vocabulary = known.copy()
    numbers = [vocabulary.setdefault(s, len(vocabulary) + 1) for s in zip(*values, strict=True)]
    return np.array(numbers, np.uint32)[kinds], vocabulary


def distinct(arrays: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct combinations of the arrays' values, and find one flat index of each."""
    kinds, count = _factorise(arrays[0])
    for array in arrays[1:]:
        codes, size = _factorise(array)
        kinds, count = _factorise(kinds * size + codes)
    examples = np.empty(count, np.intp)
    examples[kinds.ravel()] = np.arange(kinds.size)
    return kinds, examples


def _factorise(array: np.ndarray) -> tuple[np.ndarray, int]:
    codes, uniques = pd.factorize(array.ravel(), use_na_sentinel=False)
    return codes.reshape(array.shape), len(uniques)
