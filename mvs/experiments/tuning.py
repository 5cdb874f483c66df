"""Experiment 3 (§6): a system for chords, with its viewpoints and biases chosen from the data."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import InputError
from ..ppm import Memory
from ..system.cross_validation import cross_validate
from ..system.model import Model
from ..system.selection import pool, search_biases, select

HARMONIC = [
    *("Root", "RootInt", "MeeusInt", "ChromaDist", "RootIntFiP", "MeeusIntFiP", "ChromaDistFiP"),
    *("RootInt⊖FiB", "ChordType", "MajType", "7Type", "FunctionType"),
]


def chord_system(merged: bool, rules: str = "2016") -> Model:
    """Experiment 3's model (§6.3), with its whole pool as the viewpoints.

    Notebook 07 teaches it.

    Parameters
    ----------
    merged : bool
        Predict the two attributes as one, or separately.
    rules : {"2016", "current"}
        The version of update exclusion: see `mvs.Memory`.

    Returns
    -------
    Model
        Untrained. It predicts Root and ChordType, given PosInBar.

    Examples
    --------
    >>> from mvs import experiments
    >>> len(experiments.chord_system(merged=True).viewpoints)
    64
    """
    targets = ["Root⊗ChordType"] if merged else ["Root", "ChordType"]
    stm = Memory("STMC*IU" if merged else "STMD*IU", rules=rules)
    return Model(targets, pool(HARMONIC, targets, extra="PosInBar"), "PosInBar", "LTM+C*I", stm)


def with_best_biases(model: Model, table: pd.DataFrame) -> Model:
    """The model at the lowest cell of a table from `search_biases`.

    Notebook 07 teaches it.

    Parameters
    ----------
    model : Model
        It is not changed.
    table : DataFrame
        Bits, with memory biases down and viewpoint biases across.

    Returns
    -------
    Model
        An untrained copy with those biases.

    Examples
    --------
    >>> from mvs import experiments
    >>> table = pd.DataFrame([[3.1, 3.0], [3.2, 3.3]], index=[2, 7], columns=[0, 1])
    >>> int(experiments.with_best_biases(mvs.Model("Pitch"), table).memory_bias)
    2
    """
    row, column = divmod(int(table.to_numpy().argmin()), table.shape[1])
    biases = table.index.to_numpy()[row], table.columns.to_numpy()[column]
    return replace(model, memory_bias=biases[0], viewpoint_bias=biases[1])


def tune(model: Model, events: pd.DataFrame, folds: int = 10, seed: int | None = None) -> Model:
    """Select among a model's viewpoints, and then choose its biases (§6.3).

    Notebook 10 teaches it.

    Parameters
    ----------
    model : Model
        Its viewpoints are the pool.
    events : DataFrame
        An event table.
    folds, seed
        As for `mvs.cross_validate`.

    Returns
    -------
    Model
        An untrained copy with the chosen viewpoints and biases.

    Examples
    --------
    >>> from mvs import experiments
    >>> tuned = experiments.tune(mvs.Model("Root", ["Root", "RootInt"]), charts, folds=2)
    >>> str(tuned.viewpoints[0])
    'RootInt'
    """
    selected = select(model, events, map(str, model.viewpoints), folds, seed).model
    return with_best_biases(selected, search_biases(selected, events, folds=folds, seed=seed))


def tune_nested(
    model: Model, events: pd.DataFrame, parts: int = 5, folds: int = 10, seed: int | None = None
) -> tuple[np.ndarray, list[Model]]:
    """Score each piece under a model that was tuned without it.

    Piece *i* is in part *i* mod `parts`. A part is scored in the usual `folds`, so the result
    differs from cross-validating `tune`'s model only in who chose the viewpoints and biases.
    Notebook 10 teaches it.

    Parameters
    ----------
    model : Model
        Its viewpoints are the pool.
    events : DataFrame
        An event table.
    parts : int
        How many times to tune, each time without one part of the pieces.
    folds, seed
        As for `mvs.cross_validate`.

    Returns
    -------
    bits : ndarray
        Each event's information content.
    models : list of Model
        The model that scored each part.

    Examples
    --------
    >>> from mvs import experiments
    >>> model = mvs.Model("Root", ["Root", "RootInt"])
    >>> bits, models = experiments.tune_nested(model, charts, parts=2, folds=2)
    >>> len(bits) == len(charts), len(models)
    (True, 2)
    """
    piece = pd.factorize(events.piece)[0]
    if not 2 <= parts <= piece.max() + 1:
        raise InputError(f"`parts` must be from 2 to the number of pieces, not {parts}.")
    bits, models = np.empty(len(events)), []
    for part in range(parts):
        held_out = piece % parts == part
        models.append(tune(model, events[~held_out], folds, seed))
        scored = cross_validate(models[-1], events, folds, seed)
        bits[held_out] = scored.information_content[held_out]
    return bits, models
