"""Dealing pieces into folds."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from ..events import Events

Folds = int | Sequence[Any] | Mapping[Any, Any] | pd.Series | np.ndarray


class Fold(NamedTuple):
    """The pieces to score, and those to learn first: each a truth value for every piece."""

    scored: np.ndarray
    training: np.ndarray


def make_folds(events: Events, folds: Folds, seed: int | None) -> list[Fold]:
    """Deal the pieces into folds. `cross_validate` explains the arguments."""
    pieces = len(events.names)
    if not (seed is None or (isinstance(seed, Integral) and seed >= 0)):
        raise InputError(f"A seed is a whole number from 0 up, not {seed!r}.")
    if isinstance(folds, Integral):
        if not 2 <= int(folds) <= pieces:
            raise InputError(
                f"Cannot make {folds} folds from {pieces} piece{'s' * (pieces > 1)}: there must be "
                "at least 2, with a piece in each. Use fewer folds, or train on other music."
            )
        places = (
            np.arange(pieces) if seed is None else np.random.default_rng(seed).permutation(pieces)
        )
        labels = places % int(folds)
    elif seed is not None:
        raise InputError("A seed shuffles a number of folds. With labels, leave it out.")
    else:
        by_name = isinstance(folds, Mapping) or (
            isinstance(folds, pd.Series) and folds.index.isin(events.names).any()
        )
        named = pd.Series(folds).reindex(events.names) if by_name else pd.Series(np.ravel(folds))  # type: ignore[arg-type]
        labels = pd.factorize(named)[0]
        if len(labels) != pieces or labels.min() < 0 or labels.max() == 0:
            raise InputError(
                f"`folds` must be a whole number, or one label for each of the {pieces} pieces "
                "with at least two different labels."
            )
    return [Fold(scored=labels == n, training=labels != n) for n in range(labels.max() + 1)]
