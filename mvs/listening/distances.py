"""How far apart pieces are: the bits that one costs a listener who knows only the other."""

from dataclasses import dataclass, fields
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..events import Events
from ..support.parallel import in_parallel, stop_if_abandoned
from ..support.progress import progress
from ..system.learning import ViewpointModel, learn
from ..system.measures import LARGEST_TABLE, information_content
from ..system.model import Model
from ..system.prediction import score
from ..system.settings import combiner_of, empty_models
from ..system.task import Task
from .comparison import frozen, on_one_alphabet, stated
from .defaults import default_model
from .statement import extent_of
from .transposition import IntervalModel

JOB_SIZE = 2_000_000  # training pieces × scored events: a second's work or less


def distances(
    events: pd.DataFrame,
    others: pd.DataFrame | None = None,
    model: Model | None = None,
    n_jobs: int = -1,
) -> pd.DataFrame:
    """The distance between each two pieces, as in Pearce & Müllensiefen (2017) and IDyOM.

    A model learns one piece, and gives the other its mean information content. The distance is the
    larger of the two directions, in bits per event. A piece's distance from itself is small, but
    not 0. The alphabet holds the values of all the pieces. Notebook 14 teaches it.

    Parameters
    ----------
    events
        The pieces of the rows.
    others
        The pieces of the columns. By default, the same ones. The limit is 100 million pairs.
    model
        Only its long-term memory is used, and an `LTM+` acts as an `LTM`. The default reads the
        intervals between neighbouring events, so it does not depend on the key.
    n_jobs
        How many jobs run at once, through joblib. -1 is one for each core.

    Returns
    -------
    pandas.DataFrame
        Pieces by pieces. `attrs["method"]` says what was done.

    Examples
    --------
    >>> higher = tunes[:24].assign(piece="mine", Pitch=tunes.Pitch + 5)
    >>> mvs.distances(higher, tunes).idxmin(axis=1).to_dict()
    {'mine': 'tune 0'}
    """
    if not (isinstance(n_jobs, Integral) and n_jobs):
        raise InputError(f"n_jobs is a number of jobs, or -1 for one a core, and not {n_jobs!r}.")
    tables = [events] if others is None else [events, others]
    rows, columns = (pd.Index(Events(each).names.tolist()) for each in (events, tables[-1]))
    if len(rows) * len(columns) > LARGEST_TABLE:
        raise InputError(
            f"{len(rows):,} × {len(columns):,} pieces is past the limit of {LARGEST_TABLE:,} "
            "distances. Compare fewer at a time."
        )
    model = frozen(model or by_neighbours(default_model(events)))
    fixed, tables = on_one_alphabet(model, tables)
    there = mean_bits(fixed, tables[0], tables[-1], n_jobs)
    back = there if others is None else mean_bits(fixed, tables[-1], tables[0], n_jobs)
    table = pd.DataFrame(np.maximum(there, back.T), rows.rename("piece"), columns, copy=False)
    procedure = "the larger of the mean bits of each piece after learning only the other"
    against = "" if others is None else extent_of(others)
    table.attrs["method"] = stated(model, fixed, events, {}, against=against, procedure=procedure)
    return table


def mean_bits(model: Model, train: pd.DataFrame, events: pd.DataFrame, n_jobs: int) -> np.ndarray:
    """The mean information content of each piece (across) after learning each other (down)."""
    training = Task(model, train)
    scoring = Task(model, events, training.met())
    for viewpoint in scoring.viewpoints:
        scoring.mapping(viewpoint)  # once, for all the jobs
    pieces, step = range(len(training.events.names)), max(1, min(100, JOB_SIZE // len(events)))
    starts = pieces[::step]
    jobs = [partial(_after_each, training, pieces[at : at + step], scoring) for at in starts]
    bits = np.empty((len(pieces), len(scoring.events.names)))
    results = progress(in_parallel(jobs, n_jobs), total=len(jobs), desc="Comparing", unit="job")
    for found, start in zip(results, starts, strict=True):
        bits[start : start + step] = found
    return bits


def _after_each(training: Task, pieces: range, scoring: Task) -> np.ndarray:
    events, means = scoring.events, []
    for piece in pieces:
        memories = empty_models(scoring.model)
        learn(training, memories, np.arange(len(training.events.names)) == piece)
        means.append(np.add.reduceat(_bits(scoring, memories), events.starts) / events.sizes)
    return np.array(means)


def _bits(task: Task, memories: list[ViewpointModel]) -> np.ndarray:
    """Each event's information content."""
    rows, bits = np.arange(len(task.events)), np.zeros(len(task.events))
    memory, target = memories[0], task.targets[0]
    symbols, mapping = task.symbols(memory.viewpoint), task.mapping(memory.viewpoint)
    if len(memories) > 1 or len(task.targets) > 1 or [*mapping.values] != [*target.values]:
        for each in score(task, memories, combiner_of(task.model), rows, [information_content]):
            bits[each.rows] += each.values
        return bits
    # With nothing to combine or sum out, only the true value matters. That is thrice as fast.
    for block in task.blocks(rows):
        stop_if_abandoned()
        (alphabets, ways_back), truth = mapping.present_alphabets(block), target.truth[block]
        p, _ = memory.knowledge.predict(symbols, block, alphabets, False)
        cells, way_back = (alphabets.situation, truth), ways_back[target.name]
        p = p[np.arange(len(block)), way_back.places[cells]] * way_back.shares[cells]
        uniform = np.exp(-target.max_entropy[block])
        bits[block] -= np.log2(np.where(symbols.numbers[block] > 0, p, uniform))
    return np.maximum(bits, 0)


@dataclass(frozen=True, repr=False, eq=False, init=False)
class CpintModel(IntervalModel):
    """Melodies are moved to start on one pitch, and then read by `cpint` alone."""

    intervals = ("cpint",)


def by_neighbours(model: Model) -> Model:
    """A default model without its intervals from the first event, which one upbeat would change."""
    from_first = {"cpintfip", "RootIntFiP", "BassIntFiP"}
    kept = [each for each in model.viewpoints if each.parts[0].name not in from_first]
    settings: Any = {each.name: getattr(model, each.name) for each in fields(Model)}
    kind = CpintModel if isinstance(model, IntervalModel) else Model
    return kind(**settings | {"viewpoints": kept})
