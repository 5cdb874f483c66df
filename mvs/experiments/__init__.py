"""The designs of Hedges & Wiggins's three experiments, which notebooks 05 to 07 and 10 run.

A *row* of their Tables 5 and 6 is a corpus, a link of two attributes, and a kind of memory.
A *grid* is a DataFrame with one line for each smoothing of each row.
"""

from .evidence import associations, resampled_bits, resampled_d, tally
from .grids import (
    ROW,
    SMOOTHINGS,
    basic_attributes,
    best,
    merging_gain,
    merging_table,
    score_grid,
    smoothing_grid,
    smoothing_tests,
)
from .tuning import HARMONIC, chord_system, tune, tune_nested, with_best_biases

__all__ = [
    "HARMONIC",
    "ROW",
    "SMOOTHINGS",
    "associations",
    "basic_attributes",
    "best",
    "chord_system",
    "merging_gain",
    "merging_table",
    "resampled_bits",
    "resampled_d",
    "score_grid",
    "smoothing_grid",
    "smoothing_tests",
    "tally",
    "tune",
    "tune_nested",
    "with_best_biases",
]
