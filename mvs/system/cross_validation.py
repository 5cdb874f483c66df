"""Cross-validation (§2.3.2): scoring each fold with memories that have learnt the other folds."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from functools import partial

import numpy as np
import pandas as pd

from ..support.allocation import release_freed_memory
from ..support.parallel import in_parallel, in_threads, on_one_thread, threads
from ..support.progress import progress
from .folds import Fold, Folds, make_folds
from .held_out import leave_out
from .measures import Measure, Measured, entropy, information_content, scored_table
from .model import Model
from .prediction import score
from .settings import check_targets_are_predicted, empty_models
from .task import Task
from .training import Training, train

# Between these numbers of events × viewpoints, each thread takes some folds and its own memories.
# Fewer are not worth a thread. With more, the threads share one set of memories, to save space.
FEWEST, MOST = 2_000, 1_000_000


def cross_validate(
    model: Model,
    events: pd.DataFrame,
    folds: Folds = 10,
    seed: int | None = None,
    pretrain: pd.DataFrame | None = None,
    n_jobs: int = -1,
) -> pd.DataFrame:
    """Score each fold of pieces with a model that has learnt all the others (§2.3.2).

    As in IDyOM, a fold's pieces are scored together. Notebook 05 teaches it.

    Parameters
    ----------
    model
        The system. Its own training is neither used nor changed.
    events
        The pieces.
    folds
        A number of folds, with piece *i* in fold *i* mod `folds`; or a label for each piece, in
        order or by name.
    seed
        Shuffles the pieces before they are dealt into folds.
    pretrain
        Other pieces, which every fold has learnt first.
    n_jobs
        The most threads to use. -1 is one for each core.

    Returns
    -------
    pandas.DataFrame
        What `Model.score` returns. The mean of its `information_content` is Equation 4.

    Examples
    --------
    >>> scored = mvs.cross_validate(mvs.Model("Pitch", "cpint"), tunes, folds=4)
    >>> print(f"{scored.information_content.mean():.2f} bits")
    2.84 bits
    """
    check_targets_are_predicted(model)
    pretrained = train(model, pretrain, combining=False)
    task = Task(model, events, pretrained.met, together=True)
    dealt = make_folds(task.events, folds, seed)
    measured = score_folds(task, pretrained, dealt, [information_content, entropy], n_jobs)
    del pretrained  # the memories are large, and the table is yet to be built
    return scored_table(task, measured)


def score_in_turn(
    task: Task, pretrained: Training, folds: Sequence[Fold], measures: Sequence[Measure], copy: bool
) -> list[Measured]:
    """As each fold comes up, learn its training pieces (step 1) and score it (steps 2 to 5).

    With `copy`, it works on memories of its own, so that other threads can take other folds.
    """
    models = pretrained.models
    if copy:
        models = deepcopy(models) if pretrained.met.events else empty_models(task.model)
    # A combiner that learns is given one fold at a time, and the paper's learns nothing.
    combiner = pretrained.combiner.fit(task, models, folds[0].training)
    models, rows = leave_out(task, models, folds)
    return score(task, models, combiner, rows, measures)


def score_folds(
    task: Task, pretrained: Training, folds: list[Fold], measures: Sequence[Measure], n_jobs: int
) -> list[Measured]:
    """`score_in_turn`, with the folds shared out among the threads."""
    job = partial(score_in_turn, task, pretrained, measures=measures)
    mappings = [task.mapping(name) for name in task.viewpoints]  # once, for all the threads
    size = (len(task.events) + pretrained.met.events) * len(mappings)
    if task.model.combiner:  # one that learns is slow enough to be worth sending to a cluster
        jobs = in_parallel([partial(job, [fold], copy=True) for fold in folds], n_jobs)
        results = list(progress(jobs, total=len(folds), desc="Cross-validating", unit="fold"))
        release_freed_memory()
        return sum(results, [])
    if threads(n_jobs) == 1:
        return on_one_thread(partial(job, folds, copy=False))
    if not FEWEST < size < MOST:
        return job(folds, copy=False)
    step = -(-len(folds) // threads(n_jobs))
    groups = [folds[start : start + step] for start in range(0, len(folds), step)]
    return sum(in_threads([partial(job, group, copy=True) for group in groups]), [])


def compare(
    models: Iterable[Model],
    events: pd.DataFrame,
    folds: Folds = 10,
    seed: int | None = None,
    pretrain: pd.DataFrame | None = None,
    n_jobs: int = -1,
) -> pd.DataFrame:
    """Cross-validate a grid of models, side by side. Notebook 07 teaches it.

    Parameters
    ----------
    models
        The systems to compare.
    events, folds, seed, pretrain
        As for `cross_validate`.
    n_jobs
        How many run at once, through joblib: in threads, unless `joblib.parallel_config` names
        another backend.

    Returns
    -------
    pandas.DataFrame
        Each event's information content (down) under each model (across, numbered from 0).

    Examples
    --------
    >>> models = [mvs.Model("Pitch", name) for name in ("Pitch", "cpint")]
    >>> int(mvs.compare(models, tunes).mean().idxmin())
    1
    """

    def bits(model: Model) -> np.ndarray:
        return cross_validate(model, events, folds, seed, pretrain).information_content.to_numpy()

    models = list(models)
    jobs = in_parallel([partial(bits, model) for model in models], n_jobs)
    columns = progress(jobs, total=len(models), desc="Comparing", unit="model")
    return pd.DataFrame(dict(enumerate(columns)), index=events.index)
