"""Experiments 1 and 2 (§4 and §5): every smoothing of every pair of attributes."""

from collections.abc import Mapping
from itertools import combinations, product

import numpy as np
import pandas as pd

from .. import statistics
from ..ppm import Memory
from ..system.cross_validation import compare
from ..system.folds import Folds
from ..system.model import Model
from ..viewpoints import split

Corpora = Mapping[str, pd.DataFrame]

ROW = ["corpus", "viewpoint", "memory"]
# Table 5's columns, and the shorthands that compete in each.
SMOOTHINGS = {
    "backoff": r"\*U?$",
    "interpolated": r"\*I",
    "no update exclusion": r"\*I?$",
    "update exclusion": "U$",
}


def basic_attributes(events: pd.DataFrame) -> list[str]:
    """The attributes that Table 1 lists for chords, or for melodies.

    Notebook 04 teaches it.

    Parameters
    ----------
    events : DataFrame
        An event table.

    Returns
    -------
    list of str
        Their names.

    Examples
    --------
    >>> from mvs import experiments
    >>> experiments.basic_attributes(tunes)
    ['Pitch', 'Duration']
    """
    return ["Root", "ChordType", "PosInBar"] if "Root" in events else ["Pitch", "Duration"]


def smoothing_grid(corpora: Corpora, merged: bool, rules: str = "2016") -> pd.DataFrame:
    """The 20 smoothings of every row, yet to be scored (§4.2 and §5.2).

    Notebook 05 teaches it.

    Parameters
    ----------
    corpora : mapping of str to DataFrame
        The event tables, by name.
    merged : bool
        Predict the two attributes as one, or separately.
    rules : {"2016", "current"}
        The version of update exclusion: see `mvs.Memory`.

    Returns
    -------
    DataFrame
        A grid: `corpus`, `viewpoint`, `memory`, the shorthand `model`, `merged` and `rules`.

    Examples
    --------
    >>> from mvs import experiments
    >>> experiments.smoothing_grid({"tunes": tunes}, merged=False).model.head(4).tolist()
    ['STMA*', 'STMA*U', 'STMA*I', 'STMA*IU']
    """
    lines = [
        (name, "⊗".join(pair), memory, f"{memory}{escape}*{flags}")
        for memory, (name, events) in product(["STM", "LTM+"], corpora.items())
        for pair in combinations(basic_attributes(events), 2)
        for escape, flags in product("ABCDX", ["", "U", "I", "IU"])
    ]
    return pd.DataFrame(lines, columns=[*ROW, "model"]).assign(merged=merged, rules=rules)


def score_grid(
    grid: pd.DataFrame, corpora: Corpora, folds: Folds = 10, seed: int | None = None
) -> pd.DataFrame:
    """Cross-validate each line of a grid.

    Notebook 05 teaches it.

    Parameters
    ----------
    grid : DataFrame
        From `smoothing_grid`, or some of its lines.
    corpora : mapping of str to DataFrame
        The event tables, by name.
    folds, seed
        As for `mvs.cross_validate`.

    Returns
    -------
    DataFrame
        The grid, with each line's information contents as `events`, and their mean as `bits`.

    Examples
    --------
    >>> from mvs import experiments
    >>> corpora = {"tunes": tunes}
    >>> grid = experiments.smoothing_grid(corpora, merged=True).head(4)
    >>> experiments.score_grid(grid, corpora).bits.round(1).tolist()
    [7.8, 7.7, 7.8, 7.7]
    """
    grid = grid.reset_index(drop=True)
    scores: dict[int, np.ndarray] = {}
    for name, lines in grid.groupby("corpus"):
        settings = lines[["viewpoint", "model", "merged", "rules"]].to_numpy()
        table = compare([_model(*each) for each in settings], corpora[str(name)], folds, seed)
        scores.update(zip(lines.index, table.to_numpy().T, strict=True))
    events = pd.Series(scores)
    return grid.assign(bits=events.map(np.mean), events=events)


def best(grid: pd.DataFrame, smoothing: str | None = None) -> pd.DataFrame:
    """Each row's line with the fewest bits.

    Notebook 05 teaches it.

    Parameters
    ----------
    grid : DataFrame
        From `score_grid`.
    smoothing : str, optional
        A key of `SMOOTHINGS`: only the lines with that technique compete.

    Returns
    -------
    DataFrame
        One line for each row, indexed by corpus, viewpoint and memory.

    Examples
    --------
    >>> from mvs import experiments
    >>> corpora = {"tunes": tunes}
    >>> grid = experiments.smoothing_grid(corpora, merged=True).head(4)
    >>> experiments.best(experiments.score_grid(grid, corpora), "backoff").model.item()
    'STMA*U'
    """
    if smoothing:
        grid = grid[grid.model.str.contains(SMOOTHINGS[smoothing])]
    return grid.loc[grid.groupby(ROW, sort=False).bits.idxmin()].set_index(ROW)


def smoothing_tests(grid: pd.DataFrame) -> pd.DataFrame:
    """The two Wilcoxon tests of §4.4 and §5.4, by the smoothing that the paper expects to win.

    Notebook 05 teaches it.

    Parameters
    ----------
    grid : DataFrame
        From `score_grid`.

    Returns
    -------
    DataFrame
        What `statistics.wilcoxon` gives, for interpolation and for no update exclusion.

    Examples
    --------
    >>> from mvs import experiments
    >>> grid = experiments.smoothing_grid({"charts": charts}, merged=True)
    >>> grid["bits"] = 4 - grid.model.str.contains("I") + grid.model.str.contains("U") / 2
    >>> experiments.smoothing_tests(grid).gain.tolist()
    [1.0, 0.5]
    """
    losers = {"interpolated": "backoff", "no update exclusion": "update exclusion"}
    tests = {
        winner: statistics.wilcoxon(best(grid, loser).bits, best(grid, winner).bits)
        for winner, loser in losers.items()
    }
    return pd.DataFrame.from_dict(tests, orient="index").rename_axis("winner")


def merging_gain(separate: np.ndarray, merged: np.ndarray, pieces: pd.Series) -> dict[str, float]:
    """Compare two sets of information contents: means over events, and tests over pieces.

    Notebook 06 teaches it.

    Parameters
    ----------
    separate, merged : ndarray
        Each event's information content under the two kinds of prediction.
    pieces : Series
        Each event's piece.

    Returns
    -------
    dict
        The means `separate` and `merged`, their difference `gain`, and what
        `statistics.paired_test` gives.

    Examples
    --------
    >>> from mvs import experiments
    >>> separate, merged = np.array([3, 5, 6]), np.array([2, 2, 2])
    >>> float(experiments.merging_gain(separate, merged, pd.Series([*"aab"]))["df"])
    1.0
    """
    means = {"separate": separate.mean(), "merged": merged.mean()}
    test = statistics.paired_test(*(statistics.piece_means(x, pieces) for x in (separate, merged)))
    return {**means, "gain": means["separate"] - means["merged"], **test}


def merging_table(separate: pd.DataFrame, merged: pd.DataFrame, corpora: Corpora) -> pd.DataFrame:
    """Table 6, from two scored grids.

    Notebook 06 teaches it.

    Parameters
    ----------
    separate, merged : DataFrame
        From `score_grid`.
    corpora : mapping of str to DataFrame
        The event tables, by name.

    Returns
    -------
    DataFrame
        For each row, the best model of each kind, Cramér's `V`, and what `merging_gain` gives.

    Examples
    --------
    >>> from mvs import experiments
    >>> corpora = {"tunes": tunes}
    >>> grids = [experiments.smoothing_grid(corpora, merged).head(1) for merged in (False, True)]
    >>> scored = [experiments.score_grid(grid, corpora) for grid in grids]
    >>> experiments.merging_table(*scored, corpora)["merged model"].item()
    'STMA*M'
    """
    separate, merged = best(separate), best(merged)
    rows = []
    for row in separate.index:
        events, names = corpora[row[0]], split(row[1])
        gain = merging_gain(separate.events[row], merged.events[row], events.piece)
        models = {"separate model": separate.model[row], "merged model": merged.model[row] + "M"}
        rows.append({**models, "V": statistics.cramers_v(*(events[n] for n in names)), **gain})
    return pd.DataFrame(rows, separate.index)


def _model(viewpoint: str, shorthand: str, merged: bool, rules: str) -> Model:
    memory = Memory(shorthand, rules=rules)
    ltm, stm = (None, memory) if memory.kind == "STM" else (memory, None)
    return Model(viewpoint if merged else split(viewpoint), viewpoint, ltm=ltm, stm=stm)
