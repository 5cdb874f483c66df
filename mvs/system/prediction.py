"""The path of every event, once the memories have learnt (step 1: learning.py, held_out.py).

2. Each memory of each viewpoint predicts a symbol.
3. The inverse mapping turns that into a prediction of the target's values.
4. The predictions are combined into one.
5. That one is measured against the true value.

Scoring, cross-validation, selection, sampling and decoding all go this way. Events go in blocks,
and every array has one row for each event of the block.
"""

from collections.abc import Generator, Sequence
from contextlib import closing
from functools import partial

import numpy as np

from ..support.parallel import for_each_block
from ..support.progress import progress
from .combination import Combiner, Prediction
from .inverse_mapping import to_values
from .learning import ViewpointModel
from .measures import Measure, Measured, Outcome
from .task import Task

WORTH_THREADS = 2_000  # events × viewpoint models

ByTarget = dict[str, list[Prediction]]


def score(
    task: Task,
    models: Sequence[ViewpointModel],
    combiner: Combiner,
    rows: np.ndarray,
    measures: Sequence[Measure],
) -> list[Measured]:
    """Predict some rows with every model, combine their predictions, and measure the result."""
    measured = []
    with closing(predict(task, models, rows)) as blocks:
        for block, predictions in blocks:  # steps 2 and 3
            for target in task.targets:
                combined = combiner.combine(predictions[target.name], task, block)  # step 4
                outcome = Outcome(task, target, block, predictions[target.name], combiner, combined)
                for measure in measures:  # step 5
                    measured.append(Measured(target.name, measure, block, measure(outcome)))
    return measured


def predict_with(task: Task, model: ViewpointModel, rows: np.ndarray) -> dict[str, Prediction]:
    """Steps 2 and 3, for one memory of one viewpoint: its prediction of each target."""
    symbols, mapping = task.symbols(model.viewpoint), task.mapping(model.viewpoint)
    alphabets, ways_back = mapping.present_alphabets(rows)
    of_symbols, orders = model.knowledge.predict(symbols, rows, alphabets, task.together)

    predictions, rows = {}, task.predicted(rows)
    of_symbols = of_symbols.astype(task.precision, copy=False)
    situation, defined = alphabets.situation[alphabets.situation >= 0], symbols.numbers[rows] > 0
    undefined = np.flatnonzero(~defined)
    for target in mapping.targets:
        log_p, entropy = to_values(of_symbols, situation, ways_back[target.name])
        max_entropy = target.max_entropy[rows].astype(task.precision, copy=False)
        if len(undefined):
            log_p[undefined] = target.log_uniform(rows[undefined])
            entropy[undefined] = max_entropy[undefined]
        source = model.name, model.viewpoint, orders
        predictions[target.name] = Prediction(log_p, entropy, max_entropy, defined, *source)
    return predictions


def predict(
    task: Task, models: Sequence[ViewpointModel], rows: np.ndarray
) -> Generator[tuple[np.ndarray, ByTarget], None, None]:
    """Each block of some rows, with all the models' predictions of each target."""
    steps, blocks = [partial(predict_with, task, model) for model in models], task.blocks(rows)
    with closing(for_each_block(steps, blocks, len(rows) * len(steps) > WORTH_THREADS)) as results:
        for block, found in progress(results, total=len(blocks), desc="Predicting", unit="block"):
            by_target = {t.name: [p[t.name] for p in found if t.name in p] for t in task.targets}
            yield task.predicted(block), by_target
