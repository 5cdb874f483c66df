"""How firm a conclusion is: its figures in resampled pieces, and how many cases agree with it."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
import pandas as pd

from .. import statistics
from ..viewpoints import split
from .grids import Corpora


def resampled_bits(lines: pd.DataFrame, corpora: Corpora, draws: int = 1000) -> pd.DataFrame:
    """Each line's `bits` in each bootstrap sample of the pieces.

    Notebook 10 teaches it.

    Parameters
    ----------
    lines : DataFrame
        From `best`.
    corpora : mapping of str to DataFrame
        The event tables, by name.
    draws : int
        The number of bootstrap samples.

    Returns
    -------
    DataFrame
        The lines down, and the samples across.

    Examples
    --------
    >>> from mvs import experiments
    >>> corpora = {"tunes": tunes}
    >>> grid = experiments.smoothing_grid(corpora, merged=True).head(4)
    >>> lines = experiments.best(experiments.score_grid(grid, corpora))
    >>> experiments.resampled_bits(lines, corpora, draws=5).shape
    (1, 5)
    """
    means = [
        statistics.resampled_means(bits, corpora[name].piece, draws)
        for (name, *_), bits in zip(lines.index, lines.events, strict=True)
    ]
    return pd.DataFrame(means, lines.index)


def resampled_d(
    separate: pd.DataFrame, merged: pd.DataFrame, corpora: Corpora, draws: int = 1000
) -> pd.DataFrame:
    """Table 6's *d* in each bootstrap sample of the pieces.

    Notebook 10 teaches it.

    Parameters
    ----------
    separate, merged : DataFrame
        From `best`.
    corpora : mapping of str to DataFrame
        The event tables, by name.
    draws : int
        The number of bootstrap samples.

    Returns
    -------
    DataFrame
        The rows down, and the samples across.

    Examples
    --------
    >>> from mvs import experiments
    >>> corpora = {"tunes": tunes}
    >>> grids = [experiments.smoothing_grid(corpora, merged).head(1) for merged in (False, True)]
    >>> scored = [experiments.score_grid(grid, corpora) for grid in grids]
    >>> experiments.resampled_d(*map(experiments.best, scored), corpora, draws=5).shape
    (1, 5)
    """
    effects = []
    for row in separate.index:
        pieces = corpora[row[0]].piece
        a, b = (statistics.piece_means(lines.events[row], pieces) for lines in (separate, merged))
        samples = statistics.resampled_rows(np.arange(len(a)), draws)
        effects.append([statistics.cohens_d(a[sample], b[sample]) for sample in samples])
    return pd.DataFrame(effects, separate.index)


def associations(events: pd.DataFrame, viewpoint: str, draws: int = 0) -> pd.DataFrame:
    """Measures of how two attributes go together: in the corpus, then in `draws` resamples of it.

    The conditional mutual information (CMI) is given both attributes of the previous event. A piece
    drawn twice inflates every measure, so the resamples are centred on the corpus's value. Notebook
    10 teaches it.

    Parameters
    ----------
    events : DataFrame
        An event table.
    viewpoint : str
        The two attributes, linked.
    draws : int
        The number of bootstrap samples.

    Returns
    -------
    DataFrame
        Row 0 is the corpus, and the others are the samples. The columns are Cramér's `V`, `V
        without NC`, the mutual information `MI`, `CMI` and `CMI less chance`.

    Examples
    --------
    >>> from mvs import experiments
    >>> experiments.associations(charts, "Root⊗ChordType")[["V", "V without NC"]].round(2)
         V  V without NC
    0  0.6          0.19
    """
    a, b = (pd.factorize(events[name])[0] for name in split(viewpoint))
    before = pd.Series(a * (b.max() + 1) + b).groupby(events.piece.to_numpy()).shift(fill_value=-1)
    sounding = events.Root.to_numpy() >= 0 if "Root" in events else np.ones(len(events), bool)

    def measure(rows: np.ndarray) -> dict[str, float]:
        chords, context = rows[sounding[rows]], before.to_numpy()[rows]
        return {
            "V": statistics.cramers_v(a[rows], b[rows]),
            "V without NC": statistics.cramers_v(a[chords], b[chords]),
            "MI": statistics.mutual_information(a[rows], b[rows]),
            "CMI": statistics.mutual_information(a[rows], b[rows], context),
            "CMI less chance": statistics.mutual_information(a[rows], b[rows], context, 1),
        }

    samples = chain([np.arange(len(events))], statistics.resampled_rows(events.piece, draws))
    table = pd.DataFrame(map(measure, samples))
    table.iloc[1:] += table.iloc[0] - table.iloc[1:].mean()
    return table


def tally(cases: Iterable[bool], share: float = 1) -> tuple[str, bool | str]:
    """For a table of claims: how many cases agree, and whether at least that share of them do.

    Notebook 04 teaches it.

    Parameters
    ----------
    cases : iterable of bool
        Whether each case agrees with the claim.
    share : float
        The share that must agree.

    Returns
    -------
    count : str
        Such as "3 of 4".
    verdict : bool or str
        It is "not tested" if there are no cases.

    Examples
    --------
    >>> from mvs import experiments
    >>> experiments.tally([True, False], share=0.5)
    ('1 of 2', True)
    """
    cases = list(cases)
    verdict = bool(np.mean(cases) >= share) if cases else "not tested"
    return f"{sum(cases)} of {len(cases)}", verdict
