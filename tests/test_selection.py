import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest

import mvs
from mvs.system import search

POOL = ["Root", "RootInt", "RootIntFiP:ChordType", "ChordType", "MeeusInt:MajType:PosInBar"]
SEPARATE = mvs.Model(["Root", "ChordType"], given="PosInBar")


def mean_bits(model, events, **changes):
    model, bits = replace(model, **changes), 0
    for target in model.targets:  # a search may leave one without a viewpoint, and so uniform
        if able := [each for each in model.viewpoints if target in each.reads]:
            alone = replace(model, targets=target, viewpoints=able)
            bits += mvs.cross_validate(alone, events).information_content.mean()
        else:
            bits += np.log2(events[target].nunique())
    return bits


def test_each_step_is_the_best_and_is_what_cross_validation_gives(charts):
    model, steps = mvs.select(SEPARATE, charts, POOL)
    alone = {name: mean_bits(SEPARATE, charts, viewpoints=name) for name in POOL}
    assert steps.viewpoint[0] == min(alone, key=alone.get).replace(":", "⊗")
    for step in steps.itertuples():
        expected = mean_bits(SEPARATE, charts, viewpoints=step.viewpoints.split(", "))
        assert step.information_content == pytest.approx(expected, abs=1e-5)
    assert len(steps) > 1 and (steps.cohens_d >= 0.005).all()
    assert ", ".join(map(str, model.viewpoints)) == steps.viewpoints.iloc[-1]


def test_a_higher_threshold_stops_without_taking_the_step(charts):
    steps = mvs.select(SEPARATE, charts, POOL).steps
    fewer = mvs.select(SEPARATE, charts, POOL, threshold=steps.cohens_d[1] * 1.01).steps
    pd.testing.assert_frame_equal(fewer, steps[:1])


def test_a_viewpoint_that_later_ones_replace_is_deleted():
    count = np.arange(600)
    events = pd.DataFrame({"piece": count // 60, "x": count % 2, "y": count % 3})
    steps = mvs.select(mvs.Model(["x", "y"], ltm=None), events, ["x:y", "x", "y"]).steps
    assert steps.action.tolist() == ["add", "add", "add", "delete"]
    assert steps.viewpoints.iloc[-1] == "x, y"


def test_results_do_not_depend_on_what_is_kept(charts, monkeypatch):
    expected = mvs.select(SEPARATE, charts, POOL).steps
    for budget in 0, 150_000:
        monkeypatch.setattr(search, "BUDGET", budget)
        pd.testing.assert_frame_equal(mvs.select(SEPARATE, charts, POOL).steps, expected)


def test_the_bias_search_is_what_cross_validation_gives(charts):
    model = replace(SEPARATE, viewpoints=POOL)
    for (memory, viewpoint), bits in mvs.search_biases(model, charts, [0, 2, 32]).stack().items():
        expected = mean_bits(model, charts, memory_bias=memory, viewpoint_bias=viewpoint)
        assert bits == pytest.approx(expected, abs=1e-5)


def test_a_pool_holds_only_what_can_predict():
    assert mvs.pool(["cpint", "dur"], "Pitch", extra="fib") == [
        "cpint",
        "cpint⊗dur",
        "cpint⊗fib",
        "cpint⊗dur⊗fib",
    ]


@pytest.mark.parametrize("job", ["select", "compare", "search_biases", "recommended"])
def test_a_dask_cluster_gives_the_serial_result_when_a_worker_dies(
    charts, tmp_path, job, monkeypatch
):
    distributed = pytest.importorskip("distributed")
    home, fuse = os.getpid(), tmp_path / "fuse"

    def explode():
        if os.getpid() != home and fuse.exists():
            fuse.unlink()
            os._exit(1)

    def parity(root):
        explode()
        return root % 2

    class Fused(mvs.Memory):
        order_matters = property(lambda _: explode())

    monkeypatch.setitem(mvs.viewpoints.DERIVED, "parity", None)
    mvs.define_viewpoint("parity", "Root", parity)
    names = [*POOL, "parity"]
    work = {
        "select": lambda n: mvs.select(SEPARATE, charts, names, n_jobs=n).steps,
        "compare": lambda n: mvs.compare(
            [replace(SEPARATE, viewpoints=[v, "Root:ChordType"]) for v in names], charts, n_jobs=n
        ),
        "search_biases": lambda n: mvs.search_biases(
            replace(SEPARATE, viewpoints=names), charts, n_jobs=n
        ),
        "recommended": lambda n: mvs.cross_validate(
            replace(mvs.recommended("chords"), viewpoints=POOL[2], stm=Fused("STMC*")),
            charts,
            3,
            n_jobs=n,
        ),
    }[job]
    fuse.touch()
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, local_directory=str(tmp_path),
        ) as cluster,
        distributed.Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):  # fmt: skip
        parallel = work(-1)
    assert not fuse.exists()
    pd.testing.assert_frame_equal(parallel, work(1))


def test_the_candidates_include_the_step_that_is_refused(charts):
    found = mvs.select(SEPARATE, charts, POOL, threshold=0.05)
    tried, last = found.candidates, found.candidates.step.max()
    assert tried[tried.step == 1].viewpoint.tolist() == [each.replace(":", "⊗") for each in POOL]
    assert tried[tried.taken].viewpoint.tolist() == found.steps.viewpoint.tolist()
    assert last == len(found.steps) + 1 and tried[tried.step == last].cohens_d.max() < 0.05


def test_an_objective_selects_on_stimuli_scored_apart(tunes):
    stimuli, training, pool = tunes[:96], tunes[96:], ["cpint", "contour", "Pitch"]
    bits = mvs.Model("Pitch", pool[1:]).fit(training).score(stimuli).information_content
    rated = stimuli.assign(fit=(7 - bits).where(stimuli.index % 3 > 0))
    found = mvs.select(
        mvs.Model("Pitch"), rated, pool, pretrain=training, objective=mvs.fit_to("fit")
    )
    assert {*map(str, found.model.viewpoints)} == {"contour", "Pitch"}
    assert found.steps.objective.iloc[-1] == pytest.approx(1) and "flatters" in repr(found)


@pytest.mark.parametrize(
    "job", ["cross_validate", "compare", "select", "search_biases", "recommended"]
)
def test_one_job_means_one_thread(tunes, job, monkeypatch):
    many = pd.concat([tunes.assign(piece=tunes.piece + str(n)) for n in range(10)])
    model = mvs.Model("Pitch", ["Pitch", "cpint"])
    monkeypatch.setattr(threading.Thread, "start", lambda _: pytest.fail("a thread was started"))
    monkeypatch.setattr(ThreadPoolExecutor, "submit", lambda *_: pytest.fail("a thread was used"))
    {
        "cross_validate": lambda: mvs.cross_validate(model, many, n_jobs=1),
        "compare": lambda: mvs.compare([model] * 2, many, n_jobs=1),
        "select": lambda: mvs.select(model, many, ["Pitch", "cpint"], n_jobs=1),
        "search_biases": lambda: mvs.search_biases(model, many, [1, 2], n_jobs=1),
        "recommended": lambda: mvs.cross_validate(mvs.recommended("pitch"), tunes, 2, n_jobs=1),
    }[job]()
