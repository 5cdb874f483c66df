"""Trying many systems drawn from one pool of viewpoints, and predicting with each just once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..support.parallel import stop_if_abandoned
from .combination import Combiner, Prediction
from .folds import Fold, Folds, make_folds
from .held_out import leave_out
from .learning import learn
from .measures import Measured, Outcome, gathered, information_content
from .model import Model
from .prediction import ByTarget, predict
from .settings import empty_models
from .task import Task

BUDGET = 1.2e9  # bytes of predictions that are kept; the rest are made again when needed


class Search:
    """The predictions of each of a model's viewpoints, in single precision to save space.

    They are cross-validated or, if `folds` is None, made apart after learning `pretrain`.
    """

    def __init__(
        self, model: Model, table: pd.DataFrame, folds: Folds | None, seed: Any, pretrain: Any
    ) -> None:
        if model.combiner or model.more_memories:
            raise InputError(
                "Only a model with the paper's memories and combination can be searched."
            )
        self.arguments = model, table, folds, seed, pretrain
        self.model, self.pretraining = model, None if pretrain is None else Task(model, pretrain)
        met = self.pretraining.met() if self.pretraining else None
        self.task = task = Task(model, table, met, together=folds is not None)
        task.precision = np.float32
        everything = np.ones(len(task.events.names), bool)
        self.folds = [Fold(everything, ~everything)]
        if folds is not None:
            self.folds = make_folds(task.events, folds, seed)
        _, rows = leave_out(task, [], self.folds)  # in the order that predictions will come in
        self.blocks = task.blocks(rows)
        # One array holds all that is kept, so that its memory goes back to the system afterwards.
        cells = len(table) * sum(t.size for t in task.targets) * (bool(model.ltm) + bool(model.stm))
        room = min(int(BUDGET // (4 * cells)), len(model.viewpoints))
        self.free = list(np.empty((room, cells), np.float32))
        self.kept: dict[str, tuple[np.ndarray, list[ByTarget]]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy sent to another process starts afresh, so that only the events travel."""
        return Search, (replace(self.model), *self.arguments[1:])

    def close(self) -> None:
        self.kept, self.free = {}, []  # at once, since a traceback may hold on to the search

    def keep(self, system: Sequence[str]) -> None:
        """Keep the predictions of a system that many others will share, as far as there is room."""
        for viewpoint in system:
            others = [each for each in self.kept if each not in system]
            if viewpoint not in self.kept and others and not self.free:
                self.free.append(self.kept.pop(others[0])[0])
            self._keep_if_room(viewpoint)

    def information_content(self, system: Sequence[str], combiner: Combiner) -> np.ndarray:
        """Of each event, under a system of some of the viewpoints."""
        measured = []
        for rows, target, predictions in self.predictions(system):
            combined = combiner.combine(predictions, self.task, rows)
            bits = information_content(Outcome(self.task, target, rows, [], combiner, combined))
            measured.append(Measured(target.name, information_content, rows, bits))
        return sum(gathered(measured, t.name, information_content) for t in self.task.targets)  # type: ignore[return-value]

    def predictions(
        self, system: Sequence[str]
    ) -> Iterator[tuple[np.ndarray, Any, list[Prediction]]]:
        """The rows of each block, each target, and the system's predictions, memory by memory."""
        streams = [self._keep_if_room(name) or self._predict(name) for name in system]
        for rows, *viewpoints in zip(self.blocks, *streams, strict=True):
            stop_if_abandoned()
            for target in self.task.targets:
                found = [p for each in viewpoints for p in each[target.name]]
                found.sort(key=lambda prediction: prediction.memory)
                if not found:
                    most, nowhere = target.max_entropy[rows], np.zeros(len(rows), bool)
                    found = [Prediction(target.log_uniform(rows), most, most, nowhere)]
                yield rows, target, found

    def _keep_if_room(self, viewpoint: str) -> list[ByTarget] | None:
        if viewpoint not in self.kept:
            try:
                room = self.free.pop()
            except IndexError:
                return None
            self.kept[viewpoint] = room, _moved_into(room, self._predict(viewpoint))
        return self.kept[viewpoint][1]

    def _predict(self, viewpoint: str) -> Iterator[ByTarget]:
        models = empty_models(self.model, [viewpoint])
        if self.pretraining:
            learn(self.pretraining, models, np.ones(len(self.pretraining.events.names), bool))
        for _, predictions in predict(self.task, *leave_out(self.task, models, self.folds)):
            yield predictions


def _moved_into(room: np.ndarray, blocks: Iterator[ByTarget]) -> list[ByTarget]:
    """The same predictions, with their log-probabilities one after another in `room`."""

    def moved(prediction: Prediction) -> Prediction:
        nonlocal room
        size = prediction.log_p.size
        log_p, room = room[:size].reshape(prediction.log_p.shape), room[size:]
        log_p[:] = prediction.log_p
        return prediction._replace(log_p=log_p, orders=None)

    return [{name: [*map(moved, found)] for name, found in block.items()} for block in blocks]
