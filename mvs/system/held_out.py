"""Step 1 in a cross-validation: before each fold, the memories learn just its training pieces."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..events import Events
from ..viewpoints.symbols import PresentAlphabets, Symbols
from .folds import Fold
from .learning import Knowledge, ViewpointModel
from .task import Task


def leave_out(
    task: Task, models: Sequence[ViewpointModel], folds: Sequence[Fold]
) -> tuple[list[ViewpointModel], np.ndarray]:
    """Models that learn the other folds as they come to each, and the rows in that order.

    They share their memories with `models`, which are left knowing the last fold's training.
    """
    events, held_out = task.events, []
    rows = [events.rows_of(fold.scored) for fold in folds]
    turns = np.zeros(len(events), np.int32)
    for turn, its_rows in enumerate(rows):
        turns[its_rows] = turn
    by_halves = plan(events, folds)
    for model in models:
        if model.memory.kind != "STM":
            in_one_go = (plan(events, [fold]) for fold in folds)
            lessons = in_one_go if model.memory.order_matters else [by_halves]
            course = teach(model.knowledge, task.symbols(model.viewpoint), lessons)
            knowledge: Any = HeldOut(model.knowledge, course, turns)
            model = model._replace(knowledge=knowledge)
        held_out.append(model)
    return held_out, np.concatenate(rows)


class Lesson(NamedTuple):
    rows: np.ndarray  # that some folds all train on, and that are not yet known
    halves: list["Lesson"]  # what each half of those folds goes on to learn; none if there is one


def plan(events: Events, folds: Sequence[Fold], known: Any = np.False_) -> Lesson:
    """Learn what all the folds train on, then what each half of them does, and so on.

    So k folds learn a piece log₂ k times, and not k - 1 times.
    """
    shared, middle = reduce(np.logical_and, [fold.training for fold in folds]), len(folds) // 2
    halves = [folds[:middle], folds[middle:]] if middle else []
    return Lesson(events.rows_of(shared & ~known), [plan(events, half, shared) for half in halves])


def teach(knowledge: Knowledge, symbols: Symbols, lessons: Iterable[Lesson]) -> Iterator[None]:
    """Pause whenever the memory knows the training pieces of one more fold."""
    for rows, halves in lessons:
        depth = knowledge.mark()
        if len(rows):
            knowledge.learn(symbols, rows)
        if halves:
            yield from teach(knowledge, symbols, halves)
        else:
            yield
        knowledge.return_to(depth)


class HeldOut:
    """A memory that only predicts, and goes on with its course whenever a new fold starts."""

    def __init__(self, knowledge: Knowledge, course: Iterator[None], turns: np.ndarray) -> None:
        self.knowledge, self.course = knowledge, course
        self.turns, self.turn = turns, -1  # the fold of each event, and the one it is ready for

    def predict(
        self, symbols: Symbols, rows: np.ndarray, alphabets: PresentAlphabets, together: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        turns, found = self.turns[rows], []
        changes = np.flatnonzero(turns[1:] != turns[:-1]) + 1
        for start, stop in pairwise([0, *changes.tolist(), len(rows)]):
            while self.turn < turns[start]:
                next(self.course)
                self.turn += 1
            theirs = alphabets._replace(situation=alphabets.situation[start:stop])
            found.append(self.knowledge.predict(symbols, rows[start:stop], theirs, together))
        if len(found) == 1:
            return found[0]
        p, orders = zip(*found, strict=True)
        return np.concatenate(p), np.concatenate(orders)
