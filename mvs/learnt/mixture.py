"""A combiner whose weights are learnt, by cross-validation inside its training pieces."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from ..errors import InputError
from ..support.parallel import in_threads, one_blas_thread
from ..system.combination import Prediction, logs_and_entropy
from ..system.folds import Fold
from ..system.held_out import leave_out
from ..system.learning import ViewpointModel, forget_since, mark
from ..system.prediction import predict
from ..system.task import Task
from .gate import FLOOR, Evidence, Gate, mixed

# Weights are fitted to at most this many held-out events, and this many of their probabilities.
MOST_EVENTS, MOST_CELLS = 30_000, 10**8
FOLDS, SLOW_FOLDS = 10, 2  # the latter for memories that cannot share their learning among folds
CUES = 4  # for each prediction
RHYTHM_CUES = 7
# What a piece may lack, if the model makes it optional. Each case has a gate of its own.
LACKING = [(), ("PosInBar",), ("PosInBar", "Duration")]


@dataclass(frozen=True)
class Mixture:
    """One log-linear mixture of all the predictions. `hidden` is the size of its gate, or 0."""

    hidden: int = 48
    gates: Any = field(default=None, repr=False)

    def __str__(self) -> str:
        gate = f", gated by {self.hidden} hidden units" if self.hidden else ""
        return f"learnt log-linear weights{gate}"

    def fit(self, task: Task, models: list[ViewpointModel], pieces: np.ndarray) -> "Mixture":
        """Hold some of the pieces out in turn, and fit the weights to their predictions."""
        if len(task.targets) > 1:
            raise InputError("A mixture predicts one target. Merge them, or make a model of each.")
        if pieces.sum() < 2:
            raise InputError("The weights are learnt by holding pieces out: give 2 pieces or more.")
        events, [target] = task.events, task.targets
        most = max(2, min(MOST_EVENTS, MOST_CELLS // (len(models) * target.size)))
        every = min(-(-events.sizes[pieces].sum() // most), pieces.sum() // 2)
        place = np.cumsum(pieces) - 1
        sample = pieces & (place % every == 0)
        wanted, is_cut = events.number < most // 2, sample & (events.sizes > most // 2)
        rows = np.flatnonzero(sample[events.piece] & wanted)

        seen = blank_evidence(task, rows, len(models), small=True)

        def hold_out(slow: bool, number: int) -> None:
            columns = [n for n, model in enumerate(models) if model.memory.order_matters == slow]
            some, turn = [models[n] for n in columns], place // every % number
            # A memory forgets a piece at its end, so one that is cut short has a run of its own.
            runs = [[sample & ~is_cut & (turn == n) for n in np.unique(turn[sample & ~is_cut])]]
            runs += [[sample & (place == n)] for n in place[is_cut]]
            for held_out in filter(None, runs) if some else ():
                marks, folds = mark(some), [Fold(each, pieces & ~each) for each in held_out]
                learners, in_turn = leave_out(task, some, folds)
                for block, found in predict(task, learners, in_turn[wanted[in_turn]]):
                    note(seen, np.searchsorted(rows, block), columns, found[target.name])
                forget_since(marks)

        in_threads([partial(hold_out, False, FOLDS), partial(hold_out, True, SLOW_FOLDS)])
        with one_blas_thread():
            # A cross-validation knows the cases that it will meet, and a fitted model does not.
            cases = _cases(task, events.rows_of(~pieces)) if not pieces.all() else None
            gates = {}
            for case, names in enumerate(LACKING):
                _hide(seen, names, task, models)
                if {*names} <= {*task.model.optional} and (cases is None or case in cases):
                    gates[case] = Gate(seen, target.truth[rows], self.hidden)
        return replace(self, gates=gates)

    def combine(self, predictions: list[Prediction], task: Task, rows: np.ndarray) -> Prediction:
        seen = _evidence(predictions, task, rows)
        p = mixed(seen, np.arange(len(rows)), self._weights(seen, task, rows))
        p *= task.targets[0].possible(rows)
        p /= p.sum(axis=1, keepdims=True)
        return Prediction(*logs_and_entropy(p), predictions[0].max_entropy, np.ones(len(p), bool))

    def powers(self, predictions: list[Prediction], task: Task, rows: np.ndarray) -> np.ndarray:
        weights = self._weights(_evidence(predictions, task, rows), task, rows)
        return weights.T * [each.defined for each in predictions]

    def _weights(self, seen: Evidence, task: Task, rows: np.ndarray) -> np.ndarray:
        weights, cases = np.empty(seen.log_p.shape[:2]), _cases(task, rows)
        for case in np.unique(cases):
            weights[cases == case] = self.gates[case].weights(seen.cues[cases == case])
        return weights


def _cases(task: Task, rows: np.ndarray) -> np.ndarray:
    """Which of `LACKING` applies to each row."""
    cases = np.zeros(len(rows), int)
    for case, names in enumerate(LACKING):
        if names and {*names} <= {*task.model.optional}:
            cases[np.isnan(task.events[names[-1]][rows])] = case
    return cases


def blank_evidence(task: Task, rows: np.ndarray, predictions: int, small: bool = False) -> Evidence:
    """Room for some predictions of some rows. The last cues say where each is in its piece."""
    events, cues = task.events, np.zeros((len(rows), CUES * predictions + 1 + RHYTHM_CUES))
    cues[:, CUES * predictions] = np.log1p(events.number[rows])
    if "PosInBar" in task.model.optional:
        bar, place = events.once(("bars",), events.bars)[rows], events["PosInBar"][rows]
        form = [bar % 2 == 0, bar % 4 == 0, bar % 8 == 0, bar % 8 == 6, bar % 8 == 7]
        cues[:, -RHYTHM_CUES:-1] = np.transpose([place == 0, *form])
    if "Duration" in task.model.optional:
        with np.errstate(all="ignore"):
            ratio = np.log(
                events["Duration"][rows] / events["Duration"][rows - (events.number[rows] > 0)]
            )
        cues[:, -1] = np.nan_to_num(ratio, posinf=0, neginf=0)
    log_p = np.zeros((len(rows), predictions, task.targets[0].size), np.int16 if small else float)
    return Evidence(log_p, cues, -FLOOR / 32_000 if small else 1)


def note(seen: Evidence, events: Any, columns: Any, predictions: list[Prediction]) -> None:
    """Enter predictions, with the cues to how sure each is: its entropy, and its orders."""
    for column, each in zip(columns, predictions, strict=True):
        log_p = np.maximum(each.log_p, FLOOR) * (1 / seen.unit)
        log_p[~each.defined] = 0
        cues = np.column_stack([each.defined, each.entropy * each.defined, np.log1p(each.orders)])
        seen.log_p[events, column] = log_p
        seen.cues[events, CUES * column : CUES * (column + 1)] = cues


def _evidence(predictions: list[Prediction], task: Task, rows: np.ndarray) -> Evidence:
    seen = blank_evidence(task, rows, len(predictions))
    note(seen, slice(None), range(len(predictions)), predictions)
    return seen


def _hide(seen: Evidence, names: tuple[str, ...], task: Task, models: list[ViewpointModel]) -> None:
    """Make the evidence what it would have been without some columns."""
    for column, model in enumerate(models):
        viewpoint = task.viewpoints[model.viewpoint]
        if {*names} & {*viewpoint.reads, *viewpoint.consults} & {*task.model.optional}:
            seen.log_p[:, column] = seen.cues[:, CUES * column : CUES * (column + 1)] = 0
    seen.cues[:, -RHYTHM_CUES:-1] *= "PosInBar" not in names
    seen.cues[:, -1] *= "Duration" not in names
