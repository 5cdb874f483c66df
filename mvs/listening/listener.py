"""One run has one listener: its training loses the near-copies of all the scored pieces, once."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..errors import InputError
from ..events import Events
from ..support.frozen import Frozen
from ..system.folds import Fold
from .copies import near_copies


def without_copies(
    train: pd.DataFrame, events: pd.DataFrame | None = None, columns: Sequence[str] = ()
) -> pd.DataFrame:
    """The training pieces, less the near-copies of some others.

    Score with the result and `keep_copies=True`, and several runs share one listener. It refuses
    to take over half of the training. Notebook 09 teaches it.

    Parameters
    ----------
    train
        The pieces to learn.
    events
        All the pieces that will be scored. Without them, each piece of `train` goes that is a
        near-copy of an earlier one.
    columns
        As for `near_copies`.

    Returns
    -------
    pandas.DataFrame
        The rows that are left. `attrs["near_copies"]` lists, for each piece, those that it cost.

    Examples
    --------
    >>> listener = mvs.without_copies(tunes, tunes[:24].assign(piece="mine"))
    >>> listener.piece.nunique(), listener.attrs["near_copies"]
    (11, {'mine': ['tune 0']})
    """
    pairs = near_copies(train if events is None else events, train, columns)
    names = pd.Index(Events(train).names)
    if events is None:
        ends = np.sort([names.get_indexer(pd.Index(pairs[n])) for n in ("piece", "copy")], axis=0)
        earlier, later = np.unique(ends[:, ends[0] < ends[1]], axis=1)
        pairs = pd.DataFrame({"piece": names[earlier], "copy": names[later]})
    else:
        check_share(pairs["copy"].nunique(), len(names))
    kept = train[~train["piece"].isin(pairs["copy"])].reset_index(drop=True)
    kept.attrs.pop("method", None)
    kept.attrs["near_copies"] = by_piece(pairs)
    return kept


def left_out(train: pd.DataFrame | None) -> dict[str, list[str]]:
    """The near-copies that `without_copies` has taken from some training pieces, if it has."""
    if train is None or "method" in train.attrs:  # a result, which lists near-copies of its own
        return {}
    return dict(train.attrs.get("near_copies", {}))


def folds_without_copies(folds: list[Fold], names: np.ndarray, twins: pd.DataFrame) -> list[Fold]:
    """The same folds, each trained without the near-copies of its own pieces."""
    piece, copy = (pd.Index(names).get_indexer(pd.Index(twins[n])) for n in ("piece", "copy"))
    fewer = []
    for scored, training in folds:
        lost = training & (np.bincount(copy[scored[piece]], minlength=len(names)) > 0)
        check_share(int(lost.sum()), int(training.sum()), "a fold's")
        fewer.append(Fold(scored, training & ~lost))
    return fewer


def check_share(lost: int, pieces: int, whose: str = "the") -> None:
    if 2 * lost > pieces:
        raise InputError(
            f"{lost / pieces:.0%} of {whose} training pieces ({lost:,} of {pieces:,}) are "
            "near-copies of the scored pieces, which is too many to leave out. Train on other "
            "music, or learn them anyway with --keep-copies (in Python, keep_copies=True)."
        )


def by_piece(*tables: pd.DataFrame) -> Frozen:
    """For each piece in some tables from `near_copies`, the list of its copies."""
    found: dict[str, list[str]] = {}
    for pairs in tables:
        for piece, copy in zip(pairs["piece"].tolist(), pairs["copy"].tolist(), strict=True):
            found.setdefault(piece, []).append(copy)
    return Frozen(found)
