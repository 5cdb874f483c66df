"""Learnt weights for Equation 8, in place of the entropy rule of Equation 12.

The mixture is log-linear: a value's score is the weighted sum of its log-probabilities under the
predictions, and the scores go through a softmax. The weights need not be positive or sum to 1.
Each is a constant plus the output of a small gate, one hidden layer that sees how sure every
prediction is. Training minimises the information content of held-out predictions, with Adam.

All the arithmetic here and in the network is in double precision. Processors round differently, and
in single precision training magnifies that until a note's bits depend on the machine.
"""

from typing import Any, NamedTuple

import numpy as np

from ..support.compiled import vectorised
from ..support.parallel import stop_if_abandoned

EPOCHS, BATCH, RATE = 10, 256, 0.02
DECAY, DROPOUT = 1e-3, 0.3  # both keep the gate from learning its training events by heart
GAIN = 0.09  # the gate moves the weights more slowly than the constants do
FLOOR = -40.0  # no log-probability counts as lower, or a negative weight could make it certain


class Evidence(NamedTuple):
    log_p: np.ndarray  # [event, prediction, value], all 0 where a prediction is undefined
    cues: np.ndarray  # [event, cue]
    unit: float = 1  # of `log_p`, which for training is in 16-bit integers to halve its size


class Gate:
    """The weights, fitted to evidence and the column of each event's true value.

    With no `hidden` units, each prediction has one constant weight.
    """

    def __init__(self, seen: Evidence, truth: np.ndarray, hidden: int) -> None:
        random = np.random.default_rng(0)
        (events, predictions, _), cues = seen.log_p.shape, seen.cues.shape[1]
        # A prediction or a cue that training never saw at work must have no effect later.
        self.centre, spread = seen.cues.mean(axis=0), seen.cues.std(axis=0)
        self.scale = (spread > 0) / (spread + 0.1)
        self.constants = seen.log_p[:, :, 0].any(axis=0) / predictions
        self.inner = random.standard_normal((cues, hidden)) / cues**0.5
        self.offsets, self.outer = np.zeros(hidden), np.zeros((hidden, predictions))

        means, squares = ([np.zeros_like(each) for each in self.parameters] for _ in range(2))
        shuffled = np.concatenate([random.permutation(events) for _ in range(EPOCHS)])
        batches = np.array_split(shuffled, EPOCHS * -(-events // BATCH))
        for step, rows in enumerate(batches, 1):
            stop_if_abandoned()
            kept = (random.random((len(rows), hidden)) > DROPOUT) / (1 - DROPOUT)
            slopes = self.gradient(seen, truth, rows, kept)
            rate = RATE * (1 - step / len(batches)) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            for each, slope, mean, square in zip(
                self.parameters, slopes, means, squares, strict=True
            ):
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope**2 - square)
                each -= rate * mean / (np.sqrt(square) + 1e-8)

    @property
    def parameters(self) -> list[np.ndarray]:
        return [self.constants, self.inner, self.offsets, self.outer]

    def weights(self, cues: np.ndarray) -> np.ndarray:
        """The weight of each prediction (across) at each event (down)."""
        # Row by row, so that no event's result depends on its neighbours even in the last digit.
        return self._layers(cues, 1, np.vecmat)[-1]

    def gradient(
        self, seen: Evidence, truth: np.ndarray, rows: np.ndarray, kept: np.ndarray
    ) -> list[np.ndarray]:
        """The slope in each parameter of some rows' mean information content, plus the decay."""
        inputs, hidden, weights = self._layers(seen.cues[rows], kept, np.matmul)
        by_score = mixed(seen, rows, weights)
        by_score[np.arange(len(rows)), truth[rows]] -= 1
        by_weight = np.empty_like(weights)
        _slopes(seen.log_p, rows, by_score * (seen.unit / len(rows)), by_weight)
        by_hidden = GAIN * by_weight @ self.outer.T * kept * (hidden > 0)
        return [
            by_weight.sum(axis=0),
            inputs.T @ by_hidden + DECAY * self.inner,
            by_hidden.sum(axis=0) + DECAY * self.offsets,
            GAIN * hidden.T @ by_weight + DECAY * self.outer,
        ]

    def _layers(self, cues: np.ndarray, kept: Any, times: Any) -> tuple[np.ndarray, ...]:
        # Clipped, so that music unlike the training cannot push the weights to extremes.
        inputs = np.clip((cues - self.centre) * self.scale, -5, 5)
        hidden = np.maximum(times(inputs, self.inner) + self.offsets, 0) * kept
        return inputs, hidden, self.constants + GAIN * times(hidden, self.outer)


def mixed(seen: Evidence, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Equation 8 at some rows, with these weights as the powers: [row, value]."""
    scores = np.zeros((len(rows), seen.log_p.shape[2]))
    _add_scores(seen.log_p, rows, weights * seen.unit, scores)
    p = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), FLOOR))
    return p / p.sum(axis=1, keepdims=True)


# These two read the rows of the large table in place, where numpy would copy them twice.
@vectorised
def _add_scores(log_p: np.ndarray, rows: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    for event in range(len(rows)):
        for prediction in range(log_p.shape[1]):
            weight, row = weights[event, prediction], rows[event]
            for value in range(log_p.shape[2]):
                out[event, value] += weight * log_p[row, prediction, value]


@vectorised
def _slopes(log_p: np.ndarray, rows: np.ndarray, by_score: np.ndarray, out: np.ndarray) -> None:
    for event in range(len(rows)):
        for prediction in range(log_p.shape[1]):
            slope, row = 0.0, rows[event]
            for value in range(log_p.shape[2]):
                slope += by_score[event, value] * log_p[row, prediction, value]
            out[event, prediction] = slope
