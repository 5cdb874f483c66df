"""The recommended models, and the proof that no model sees what it predicts."""

import os
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mvs
from mvs.chords import CHORD_TYPES
from mvs.learnt import mixture
from mvs.learnt.gate import DECAY, Evidence, Gate, mixed
from mvs.learnt.network import Network
from mvs.ppm.memory import PPM
from mvs.system.task import Task
from mvs.viewpoints import DERIVED

ALPHABETS = {
    "pitch": {"Pitch": range(30, 100)},
    "chords": {"Root": range(-1, 12), "ChordType": CHORD_TYPES},
}


def with_every_viewpoint(task):
    """The paper's method, with every derived viewpoint that can predict the task's target."""
    model = mvs.recommended(task)
    targets = model.targets[0].split("⊗")
    names = [name for name, each in DERIVED.items() if set(each.reads) & set(targets)]
    names = [name for name in names if "Bass" not in name and DERIVED[name].built_in]
    given = {"pitch": ["Duration", "PosInBar", "Onset"], "chords": "PosInBar"}[task]
    return mvs.Model(targets, [*targets, *names], given)


def randomised(events, rows, seed):
    """The events with independent, uniform targets in some rows: 3 bits a note, 4 a chord."""
    random, events = np.random.default_rng(seed), events.copy()
    choices = {"Pitch": range(60, 68), "Root": range(8), "ChordType": ["maj", "7"]}
    for name in filter(events.__contains__, choices):
        values = random.permutation(np.resize(choices[name], 10**5))
        events.loc[rows, name] = values[: len(events.loc[rows])]
    return events


@pytest.fixture(params=["pitch", "chords"])
def task(request, tunes, charts):
    return request.param, tunes if request.param == "pitch" else charts


@pytest.mark.parametrize("make", [mvs.recommended, with_every_viewpoint])
@pytest.mark.parametrize("together", [False, True])
def test_no_prediction_depends_on_its_own_event_or_a_later_one(task, make, together):
    name, events = task
    held_out = events.piece.isin(events.piece.unique()[:2])
    model = replace(make(name), alphabets=ALPHABETS[name]).fit(events[~held_out])
    scored = events[held_out]
    for target in model.targets:
        before = model.distributions(scored, together, target)
        for row in 0, 1, 9, 23, 40:
            changed = randomised(scored, slice(row, None), seed=row)
            # What is given about later events must not matter either.
            changed = changed[: row + 1] if row % 2 else changed
            after = model.distributions(changed, together, target)
            pd.testing.assert_frame_equal(after[: row + 1], before[: row + 1], check_exact=True)


@pytest.mark.parametrize("make", [mvs.recommended, with_every_viewpoint])
def test_no_model_beats_the_entropy_of_random_symbols(task, make):
    name, events = task
    copies = pd.concat([events.assign(piece=events.piece + str(n)) for n in range(5)])
    noise = randomised(copies.reset_index(drop=True), slice(None), seed=0)
    bits = mvs.cross_validate(make(name), noise, folds=3).information_content
    assert bits.mean() > {"pitch": 3, "chords": 4}[name]


def test_weights_and_counts_come_from_the_training_folds_alone(task):
    name, events = task
    model = replace(mvs.recommended(name), alphabets=ALPHABETS[name])
    scored = mvs.cross_validate(model, events, folds=3)
    fold = events.piece.factorize()[0] % 3 == 1
    alone = model.fit(events[~fold]).score(events[fold], together=True)
    pd.testing.assert_frame_equal(scored[fold], alone, atol=1e-4)
    pd.testing.assert_frame_equal(scored[events.columns], events)


def test_pretraining_is_learnt_once_and_may_share_names(tunes, monkeypatch):
    sizes, learn = [], PPM.learn
    monkeypatch.setattr(PPM, "learn", lambda *a: sizes.append(len(a[2])) or learn(*a))
    model = mvs.recommended("pitch")
    scored = mvs.cross_validate(model, tunes[:96], folds=2, pretrain=tunes)
    assert sizes.count(len(tunes)) == len(model.viewpoints) and max(sizes) == len(tunes)
    plain = mvs.cross_validate(model, tunes[:96], folds=2)
    assert scored.information_content.mean() < plain.information_content.mean()


def test_it_has_the_verbs_of_any_model(charts):
    model = pickle.loads(pickle.dumps(mvs.recommended("chords").fit(charts[60:])))
    p = mvs.next_event(model, charts[:9], given={"PosInBar": charts.PosInBar[9]})
    np.testing.assert_array_equal(p, model.distributions(charts[:20]).iloc[9])
    assert model.weights(charts[:20]).shape == (20, 3 * len(model.viewpoints))
    assert len(mvs.sample(model, charts[:9], 3, given={"PosInBar": 0}, seed=0)) == 3
    assert "learnt" in repr(model)


def test_the_key_is_heard_and_not_read(tunes):
    model, tune = mvs.recommended("pitch").fit(tunes[24:]), tunes[:24]
    bits = model.score(tune).information_content
    assert model.score(tune.assign(referent=6, keysig=6, mode=9)).information_content.equals(bits)
    moved = model.score(tune.assign(Pitch=tune.Pitch + 1)).information_content
    assert abs(moved.mean() - bits.mean()) < 0.1


@pytest.mark.parametrize("lacking", [["PosInBar", "barlength"], ["PosInBar", "Duration"]])
def test_a_piece_without_a_metre_loses_its_viewpoints_alone(tunes, lacking):
    model, two = mvs.recommended("pitch").fit(tunes[48:]), tunes[:48]
    partly = two.assign(**{name: two[name].mask(two.index < 24) for name in lacking})
    bits = model.score(partly).information_content
    assert bits[24:].equals(model.score(two).information_content[24:])
    assert bits[:24].equals(model.score(two[:24].drop(columns=lacking)).information_content)
    weights = model.weights(partly)["STM", "cpint⊗PosInBar"]
    assert (weights[:24] == 0).all() and (weights[25:] != 0).all()


def test_rhythm_that_training_never_had_changes_nothing(tunes):
    bare = tunes[["piece", "Pitch"]]
    model = mvs.recommended("pitch").fit(bare[24:])
    np.testing.assert_allclose(model.score(tunes[:24]).entropy, model.score(bare[:24]).entropy)
    assert len(mvs.recommended("pitch", suiting=[tunes, bare]).viewpoints) < len(model.viewpoints)


def test_the_next_note_follows_at_once(tunes):
    model = mvs.recommended("pitch").fit(tunes[24:])
    for length in 7, 8, 9, 10:
        p = mvs.next_event(model, tunes[:length], given={"Duration": tunes.Duration[length]})
        np.testing.assert_array_equal(p, model.distributions(tunes[:24]).iloc[length])


def test_the_network_learns_what_follows_an_interval():
    random = np.random.default_rng(0)
    leaps = random.choice([-7, -5, 5, 7], (400, 5))
    steps = np.stack([leaps, -np.sign(leaps)], axis=2).reshape(400, -1)  # each leap steps back
    table = pd.DataFrame(
        {"piece": np.repeat(range(400), 10), "Pitch": 60 + steps.cumsum(1).ravel()}
    )
    task, network = Task(mvs.recommended("pitch"), table), Network().empty()
    network.learn(task.symbols("Pitch"), np.arange(len(table)))
    rows = np.arange(3, len(table), 10)
    p, _ = network.predict(
        task.symbols("Pitch"), rows, task.mapping("Pitch").present_alphabets(rows)[0], False
    )
    assert p[np.arange(400), task.targets[0].truth[rows]].min() > 0.8


def test_the_gate_learns_which_prediction_to_trust_and_when():
    random = np.random.default_rng(0)
    truth, first_knows = random.integers(4, size=4000), random.random(4000) < 0.5
    guesses = np.where([first_knows, ~first_knows], truth, random.integers(4, size=(2, 4000))).T
    log_p = np.log(np.where(guesses[..., None] == range(4), 0.7, 0.1), dtype=np.float32)
    weights = Gate(Evidence(log_p, first_knows[:, None] * 1.0), truth, 8).weights(np.eye(2)[:, :1])
    assert (np.diag(weights) > 1.5).all() and abs(np.diag(weights[::-1])).max() < 0.5


def test_the_gates_learn_from_pieces_that_the_memories_have_not(tunes):
    # A gate that saw remembered noise predicted well would trust the memories with new noise too.
    copies = pd.concat([tunes.assign(piece=tunes.piece + str(n)) for n in range(6)])
    noise = randomised(copies.reset_index(drop=True), slice(None), seed=0)
    bits = mvs.recommended("pitch").fit(noise[288:]).score(noise[:288]).information_content
    assert 3 < bits.mean() < 3.5


def test_pieces_without_rhythm_have_a_gate_that_never_had_it(tunes):
    model, bare = replace(mvs.recommended("pitch"), more_memories=()), tunes[["piece", "Pitch"]]
    with_rhythm = replace(model).fit(tunes[24:]).score(bare[:24])
    np.testing.assert_allclose(with_rhythm.entropy, model.fit(bare[24:]).score(bare[:24]).entropy)


def test_a_piece_that_is_cut_short_leaves_nothing_for_the_next(tunes, monkeypatch):
    evidence = []
    monkeypatch.setattr(mixture, "MOST_EVENTS", 100)
    monkeypatch.setattr(mixture, "Gate", lambda seen, *_: evidence.append(seen.log_p.copy()))
    # The last of ten short pieces is held out together with the long one.
    pitches = [*tunes.Pitch[:60], *[*tunes.Pitch[:4]] * 10]
    events = pd.DataFrame({"piece": np.repeat(range(11), [60] + [4] * 10), "Pitch": pitches})
    mvs.Model("Pitch", ltm=None, combiner=mixture.Mixture()).fit(events)
    assert len(evidence[0]) == 50 + 40
    np.testing.assert_array_equal(evidence[0][-4:], evidence[0][-8:-4])


def test_one_piece_cannot_train_it(tunes):
    with pytest.raises(mvs.InputError, match="2 pieces or more"):
        mvs.recommended("pitch").fit(tunes[:24])


def test_the_gates_gradient_equals_finite_differences():
    random, rows = np.random.default_rng(0), np.arange(20)
    log_p = np.log(random.dirichlet(np.ones(4), (20, 3)))
    seen, truth = Evidence(log_p, random.normal(size=(20, 5))), random.integers(4, size=20)
    gate = Gate(seen, truth, hidden=6)

    def loss():
        decay = DECAY / 2 * sum((each**2).sum() for each in gate.parameters[1:])
        return decay - np.log(mixed(seen, rows, gate.weights(seen.cues))[rows, truth]).mean()

    for parameter, slope in zip(gate.parameters, gate.gradient(seen, truth, rows, 1), strict=True):
        start, nudge = loss(), 1e-7 * random.normal(size=parameter.shape)
        parameter += nudge
        assert loss() - start == pytest.approx((slope * nudge).sum(), rel=1e-3)
        parameter -= nudge


def test_the_numbers_do_not_depend_on_how_the_processor_rounds(task, tmp_path):
    name, events = task
    events.to_pickle(tmp_path / "events")
    code = (
        "import mvs, pandas as pd; events = pd.read_pickle('events');"
        f"mvs.recommended({name!r}).fit(events).score(events).to_pickle('scored')"
    )
    older = {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4"}
    older["PYTHONPATH"] = os.path.dirname(mvs.__path__[0])
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=os.environ | older, check=True)
    here, there = (
        mvs.recommended(name).fit(events).score(events),
        pd.read_pickle(tmp_path / "scored"),
    )
    np.testing.assert_allclose(
        here.information_content, there.information_content, atol=1e-9, rtol=0
    )
