"""A task: one table of events, made ready for one model to learn or to predict."""

from collections.abc import Mapping
from functools import cached_property, partial
from math import prod
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from ..events import Events
from ..support.allocation import reuse_freed_memory
from ..viewpoints import checked, split
from ..viewpoints.symbols import Symbols, Vocabulary, observed
from .alphabets import Alphabets, alphabet, check_alphabet, values_met
from .inverse_mapping import InverseMapping
from .settings import Settings, as_used, attributes_of, known_to, useless
from .targets import Target
from .units import Scale, check_semitones, check_units, scales

BLOCK_BYTES = 2**20  # of a prediction of a target; one of symbols may take 8 times as many
LARGEST_JOB = 2 * 10**9  # events × values, for an alphabet of more than `LARGE_ALPHABET`
LARGE_ALPHABET = 10_000


class Met(NamedTuple):
    """What the training pieces mean for a later task, beside what the memories have learnt."""

    values: Mapping[str, np.ndarray] = {}  # of each attribute
    scales: Mapping[str, Scale] = {}
    vocabularies: Mapping[str, Vocabulary] = {}  # of each viewpoint
    reads: Mapping[str, tuple[str, ...]] = {}
    pieces: int = 0
    events: int = 0


class Task:
    """Each viewpoint's symbols and inverse mapping, and each target's alphabet.

    `together` says how the pieces are scored. With `last`, only their last events are predicted.
    """

    def __init__(
        self,
        model: Settings,
        table: pd.DataFrame,
        training: Met | None = None,
        together: bool = False,
        last: bool = False,
    ) -> None:
        reuse_freed_memory()
        self.model, self.together, self.last = model, together, last
        self.events = events = Events(table, model.optional)
        self.training = training = training or Met()
        self.viewpoints = {str(each): checked(each, events) for each in as_used(model)}
        self.attributes = attributes_of(model, self.viewpoints.values())
        self.precision: type = np.float64  # of the predictions; a search lowers it, to save space

        for name in *self.attributes, *model.alphabets:
            events[name]  # refuses one that is misspelt or has gaps
        for name, viewpoint in self.viewpoints.items():
            if not any(viewpoint.predicts(split(target)) for target in model.targets):
                raise useless(viewpoint, model.targets, map(str, table.columns))
            if training.reads.get(name, viewpoint.reads) != viewpoint.reads:
                raise InputError(
                    f"{name} is taken from a column in only one of the training and the scored "
                    "table. Give that column to both, or rename it."
                )
        for name in training.values.keys() & known_to(model):
            alphabet(name, events[name], training.values[name])  # refuses numbers beside text
        checkable = training.scales.keys() - model.alphabets.keys()
        check_units(scales(events, checkable), training.scales)
        check_semitones(events, self.viewpoints.values())

    @cached_property
    def alphabets(self) -> Alphabets:
        free = [name for name in self.attributes if name not in known_to(self.model)]
        fixed, training = self.model.alphabets, self.training.values
        return Alphabets(self.events, free, fixed, training, self.together, self.last)

    @cached_property
    def targets(self) -> list[Target]:
        return [Target(split(name), self.alphabets) for name in self.model.targets]

    def symbols(self, viewpoint: str) -> Symbols:
        known = self.training.vocabularies.get(viewpoint, {})
        find = partial(observed, self.viewpoints[viewpoint], self.events, known)
        return self.events.once((viewpoint, "symbols"), find)

    def mapping(self, viewpoint: str) -> InverseMapping:
        def make() -> InverseMapping:
            link, symbols = self.viewpoints[viewpoint], self.symbols(viewpoint)
            return InverseMapping(link, symbols, self.alphabets, self.targets)

        return self.events.once((viewpoint, "mapping"), make)

    @cached_property
    def block_size(self) -> int:
        values, predicted = self.alphabets.values, len(self.alphabets.predicted)
        reads = [each.reads for each in self.viewpoints.values()]
        widest = max(prod(len(values[name]) for name in each if name in values) for each in reads)
        if max(map(len, values.values())) > LARGE_ALPHABET and predicted * widest > LARGEST_JOB:
            raise InputError(
                f"{predicted:,} events × {widest:,} values is past the limit of {LARGEST_JOB:,} "
                "probabilities for so large an alphabet. Round the values, pool the rare ones, or "
                "score fewer events at a time."
            )
        width = max(widest // 8, *(target.size for target in self.targets))
        return max(1, BLOCK_BYTES // (width * np.dtype(self.precision).itemsize))

    def blocks(self, rows: np.ndarray) -> list[np.ndarray]:
        """Some rows in blocks, so that memory does not grow with the events times the values."""
        size = self.block_size
        if self.last:
            return np.split(rows, np.flatnonzero(self.events.ends[rows])[size::size])
        return np.array_split(rows, max(1, round(len(rows) / size)))

    def predicted(self, rows: np.ndarray) -> np.ndarray:
        """Those of some rows that are predicted."""
        return rows[self.events.ends[rows]] if self.last else rows

    def met(self) -> Met:
        """What these events mean for later tasks, once they have been learnt."""
        events = self.events
        for name, allowed in self.model.alphabets.items():
            check_alphabet(events, name, allowed)
        names = [name for name in self.attributes if name not in self.model.optional]
        values = {name: alphabet(name, values_met(events, name)) for name in names}
        vocabularies = {name: self.symbols(name).vocabulary for name in self.viewpoints}
        reads = {name: viewpoint.reads for name, viewpoint in self.viewpoints.items()}
        return Met(
            values,
            scales(events, self.attributes),
            vocabularies,
            reads,
            len(events.names),
            len(events),
        )
