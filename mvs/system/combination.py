"""Combining predictions: Equations 8 to 12 of Hedges & Wiggins (§6.1).

Logarithms are natural here. Everything works on them, since products of probabilities underflow.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from ..support.compiled import vectorised

if TYPE_CHECKING:
    from .learning import ViewpointModel
    from .task import Task

IMPOSSIBLE = -1e30  # stands for the logarithm of 0, and unlike -inf it can be multiplied by 0


class Prediction(NamedTuple):
    """A distribution over one target's alphabet at each event of a block."""

    log_p: np.ndarray  # [event, value]
    entropy: np.ndarray  # Equation 10
    max_entropy: np.ndarray  # Equation 11
    defined: np.ndarray  # where it is false, the distribution is uniform
    memory: str = ""  # these three say where a viewpoint's own prediction came from
    viewpoint: str = ""
    orders: Any = None  # [event, (the order where it started, the longest order matched)]


def logs_and_entropy(p: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first two fields of a prediction, from its probabilities."""
    with np.errstate(divide="ignore"):
        log_p, entropy = np.log(p), np.empty(len(p), p.dtype)
    _entropy(p, log_p, entropy)
    return log_p, entropy


def weights(predictions: Sequence[Prediction], bias: float) -> np.ndarray:
    """The weight of each prediction (down) at each event (across). Each event's sum to 1."""
    entropies = np.array([each.entropy for each in predictions])
    defined, found = np.array([each.defined for each in predictions]), np.empty_like(entropies)
    bias = int(bias) if bias == int(bias) < 100 else float(bias)  # whole powers are quicker
    _weigh(entropies, predictions[0].max_entropy, defined, bias, found)
    return found


def product(predictions: Sequence[Prediction], powers: np.ndarray) -> Prediction:
    """Equation 8: the product of the distributions, each raised to its power, scaled to sum 1."""
    log_p = np.zeros(predictions[0].log_p.shape, powers.dtype)
    for power, each in zip(powers, predictions, strict=True):
        _add_multiple(log_p, power, each.log_p)
    entropy = np.empty(len(log_p), log_p.dtype)
    _normalise(np.exp(log_p), log_p, entropy)
    defined = reduce(np.logical_or, [each.defined for each in predictions])
    return Prediction(log_p, entropy, predictions[0].max_entropy, defined)


def combine(predictions: Sequence[Prediction], bias: float) -> Prediction:
    """The geometric mean in which a more certain prediction weighs more."""
    if len(predictions) == 1:
        return predictions[0]
    return product(predictions, weights(predictions, bias))


def by_memory(predictions: Sequence[Prediction]) -> list[list[Prediction]]:
    return [list(group) for _, group in groupby(predictions, lambda each: each.memory)]


class Combiner(Protocol):
    """Anything that turns the predictions of a target, at some rows of a task, into one."""

    def fit(self, task: "Task", models: "list[ViewpointModel]", pieces: np.ndarray) -> "Combiner":
        """A combiner made ready by some training pieces, which the models are yet to learn."""

    def combine(self, predictions: list[Prediction], task: "Task", rows: np.ndarray) -> Prediction:
        """The one prediction."""

    def powers(self, predictions: list[Prediction], task: "Task", rows: np.ndarray) -> np.ndarray:
        """The power of each prediction in Equation 8, as [prediction, event]."""


@dataclass(frozen=True)
class TwoStages:
    """The paper's combiner: first the viewpoints within each memory, and then the memories."""

    viewpoint_bias: float
    memory_bias: float

    def fit(self, *_: Any) -> "TwoStages":
        return self

    def combine(self, predictions: list[Prediction], *_: Any) -> Prediction:
        memories = [combine(each, self.viewpoint_bias) for each in by_memory(predictions)]
        return combine(memories, self.memory_bias)

    def powers(self, predictions: list[Prediction], *_: Any) -> np.ndarray:
        groups = by_memory(predictions)
        memories = [combine(each, self.viewpoint_bias) for each in groups]
        shares = weights(memories, self.memory_bias) * memories[0].defined
        within = [weights(each, self.viewpoint_bias) for each in groups]
        return np.concatenate([share * each for share, each in zip(shares, within, strict=True)])


# Rows are short, so these loops are several times as fast as numpy's broadcasting.
@vectorised
def _weigh(entropies: Any, max_entropy: Any, defined: Any, bias: float, weights: Any) -> None:
    """Equations 9 and 12: a prediction weighs its relative entropy to the power of -bias."""
    for event in range(len(max_entropy)):
        least, total = np.inf, 0.0
        for each in range(len(entropies)):
            relative = entropies[each, event] / max_entropy[event] if max_entropy[event] else 1.0
            weights[each, event] = relative if relative > 1e-30 else 1e-30
            if defined[each, event] and weights[each, event] < least:
                least = weights[each, event]
        for each in range(len(entropies)):
            # Measured against the surest, no power overflows. If none is defined, all are alike.
            weight = (least / weights[each, event]) ** bias if defined[each, event] else 0.0
            weights[each, event] = weight if least < np.inf else 1.0
            total += weights[each, event]
        for each in range(len(entropies)):
            weights[each, event] /= total


@vectorised
def _add_multiple(total: np.ndarray, factors: np.ndarray, rows: np.ndarray) -> None:
    for event in range(len(total)):
        factor = factors[event]
        for value in range(rows.shape[1]):
            total[event, value] += factor * rows[event, value]


@vectorised
def _entropy(p: np.ndarray, log_p: np.ndarray, entropy: np.ndarray) -> None:
    """Equation 10. On the way, each logarithm of 0 becomes IMPOSSIBLE."""
    zero, lowest = p.dtype.type(0), p.dtype.type(IMPOSSIBLE)
    for event in range(len(p)):
        total = zero
        for value in range(p.shape[1]):
            log_p[event, value] = lowest if log_p[event, value] < lowest else log_p[event, value]
            total -= p[event, value] * log_p[event, value]
        entropy[event] = total


@vectorised
def _normalise(p: np.ndarray, log_p: np.ndarray, entropy: np.ndarray) -> None:
    """Divide by R of Equation 8, and find the entropy of the result."""
    zero = p.dtype.type(0)
    for event in range(len(p)):
        total, spread = zero, zero
        for value in range(p.shape[1]):
            total += p[event, value]
        log_total = np.log(total)
        for value in range(p.shape[1]):
            log_p[event, value] -= log_total
            spread -= p[event, value] * log_p[event, value]
        entropy[event] = spread / total
