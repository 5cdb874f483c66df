"""Learning: what a memory must be able to do, and teaching memories some pieces."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from ..support.parallel import in_threads
from ..viewpoints.symbols import PresentAlphabets, Symbols

if TYPE_CHECKING:
    from .task import Task

WORTH_THREADS = 20_000  # events × memories


class Knowledge(Protocol):
    """What one memory knows of one viewpoint. It must survive `copy.deepcopy` and `pickle`."""

    def learn(self, symbols: Symbols, rows: np.ndarray) -> None:
        """Learn the whole pieces in these rows."""

    def predict(
        self, symbols: Symbols, rows: np.ndarray, alphabets: PresentAlphabets, together: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Predict these rows in turn. A piece may go on in the next call.

        All but an LTM learn each event once they have predicted it. They forget the piece at its
        end, unless they are an LTM+ and the pieces are scored `together`.

        Returns the probability of each of `alphabets.symbols`, as [event, place], and the order at
        which each prediction started and the longest that it matched, as [event, 2].
        """

    def mark(self) -> int:
        """Note what is known now, and return a number for the note. Marks nest."""

    def return_to(self, depth: int) -> None:
        """Forget all that has been learnt since that mark, and the mark itself."""


class AnyMemory(Protocol):
    """The settings of a memory, such as `mvs.Memory` and `mvs.Decay`."""

    @property
    def kind(self) -> str:
        """`STM`, `LTM` or `LTM+` (§2.3.3)."""

    @property
    def order_matters(self) -> bool:
        """Whether it must learn its training pieces in one go, in order."""

    def empty(self) -> Knowledge:
        """What it knows before any training."""


class ViewpointModel(NamedTuple):
    """One memory of one viewpoint: a member of the set M in §6.1."""

    viewpoint: str
    name: str  # of the memory: its kind, or the own name of one of `more_memories`
    memory: AnyMemory
    knowledge: Knowledge


def learn(task: "Task", models: Sequence[ViewpointModel], pieces: np.ndarray) -> None:
    """Teach the long-term memories the pieces that are marked."""
    rows = task.events.rows_of(pieces)
    learners = [model for model in models if model.memory.kind != "STM" and len(rows)]
    jobs = [partial(each.knowledge.learn, task.symbols(each.viewpoint), rows) for each in learners]
    in_threads(jobs, worthwhile=len(rows) * len(jobs) > WORTH_THREADS)


def mark(models: Sequence[ViewpointModel]) -> list[tuple[Knowledge, int]]:
    """Note what the memories know now, for `forget_since`."""
    return [(model.knowledge, model.knowledge.mark()) for model in models]


def forget_since(marks: list[tuple[Knowledge, int]]) -> None:
    for knowledge, depth in marks:
        knowledge.return_to(depth)
