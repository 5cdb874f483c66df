"""The inverse mapping, the combination and the viewpoints, on cases worked out on paper."""

import numpy as np
import pandas as pd
import pytest

import mvs
from mvs.events import Events
from mvs.learnt.features import pitch_features
from mvs.system.combination import Prediction, TwoStages, combine, logs_and_entropy, weights
from mvs.system.task import Task


def prediction(*p, defined=True, memory=""):
    return Prediction(
        *logs_and_entropy(np.array([p])), np.log([len(p)]), np.array([defined]), memory
    )


SURE, VAGUE = prediction(1 / 2, 1 / 4, 1 / 8, 1 / 8), prediction(1 / 4, 1 / 4, 1 / 4, 1 / 4)


def test_a_surer_prediction_weighs_more():
    # Their entropies are 1.75 and 2 bits of a possible 2, so at a bias of 2 they weigh 64/49 and 1.
    assert weights([SURE, VAGUE], 2).ravel() == pytest.approx([64 / 113, 49 / 113])
    assert weights([SURE, VAGUE], 0).ravel() == pytest.approx([1 / 2, 1 / 2])
    assert weights([SURE._replace(defined=np.array([False])), VAGUE], 2).ravel().tolist() == [0, 1]


def test_the_geometric_mean_is_scaled_to_sum_1():
    # √(0.9 × 0.5) is three times √(0.1 × 0.5).
    mean = combine([prediction(0.9, 0.1), prediction(0.5, 0.5)], 0)
    assert np.exp(mean.log_p[0]) == pytest.approx([3 / 4, 1 / 4])
    assert mean.entropy[0] / np.log(2) == pytest.approx(2 - 0.75 * np.log2(3))


def test_viewpoints_are_combined_before_memories():
    long_term = [prediction(0.9, 0.1, memory="LTM"), prediction(0.1, 0.9, memory="LTM")]
    mean = TwoStages(0, 0).combine([*long_term, prediction(0.9, 0.1, memory="STM")])
    assert np.exp(mean.log_p[0]) == pytest.approx([3 / 4, 1 / 4])


def last_distribution(table, targets, viewpoint, **settings):
    model = mvs.Model(targets, viewpoint, ltm=None, stm="STMA0I", **settings)
    return model.distributions(table.assign(piece="a"), together=True).iloc[-1].tolist()


def test_a_symbols_probability_is_shared_among_its_values():
    # Two rises: up gets 2/3, and each of three contours (1/3) / (3 + 1 - 1). In 9ths: 7, 1, 1.
    tune, pitches = pd.DataFrame({"Pitch": [60, 61, 62, 64]}), {"Pitch": range(60, 66)}
    shares = [1 / 18, 1 / 18, 1 / 9, 7 / 27, 7 / 27, 7 / 27]
    assert last_distribution(tune, "Pitch", "contour", alphabets=pitches) == pytest.approx(shares)


def test_what_is_not_the_target_is_summed_out_unless_it_is_given():
    # After ax, ax, by: 2/4 and 1/4, and each pair (1/4) / (4 + 1 - 2). In 13ths: 7, 1, 1, 4.
    pairs = pd.DataFrame({"letter": [*"aaba"], "mark": [*"xxyy"]})
    merged = last_distribution(pairs, "letter:mark", "letter:mark")
    assert merged == pytest.approx([7 / 13, 1 / 13, 1 / 13, 4 / 13])
    assert last_distribution(pairs, "letter", "letter:mark") == pytest.approx([8 / 13, 5 / 13])
    # Given y, only by counts: it gets 1/2, and each of two pairs (1/2) / (2 + 1 - 1).
    given = last_distribution(pairs, "letter", "letter:mark", given="mark")
    assert given == pytest.approx([1 / 4, 3 / 4])


def symbols(table, name):
    column = mvs.derive(pd.DataFrame(table).assign(piece="a"), name)[name]
    return [None if pd.isna(symbol) else symbol for symbol in column]


def test_the_key_so_far_is_the_one_that_fits_best():
    assert symbols({"Pitch": [62, 66, 69, 67, 73, 74, 69]}, "cpintfkey")[-3:] == [11, 0, 7]


def test_an_onset_falls_later_in_the_bar():
    rhythm = {"Onset": [24, 36, 84, 108], "PosInBar": [24, 36, 12, 36], "barlength": 72}
    assert symbols(rhythm, "onset-in-bar") == [None, 36, 12, 36]


def test_bars_follow_the_bar_column():
    # The third note starts a bar after a rest, and the fourth follows an empty bar.
    notes = {"PosInBar": [0, 24, 48, 0, 0], "bar": [1, 1, 2, 4, 5], "Pitch": [60, 62, 64, 65, 67]}
    assert symbols(notes, "bar-of-4") == [0, 0, 1, 3, 0]
    assert symbols(notes, "cpint-1bar") == [None, None, 2, 1, 2]
    assert symbols({"PosInBar": notes["PosInBar"]}, "bar-of-4") == [0, 0, 0, 1, 2]


TUNE = {"Pitch": [60, 62, 69, 67, 67, 73, 60], "Duration": [24, 12, 12, 24, 12, 6, 6]}
TUNE |= {"Onset": [72, 96, 108, 120, 156, 168, 174], "PosInBar": [72, 0, 12, 24, 60, 72, 78]}
TUNE |= {"barlength": 96, "pulses": 4, "referent": 7, "keysig": 1}
_ = None


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "bioi": [72, 24, 12, 12, 36, 12, 6],
        "deltast": [72, 0, 0, 0, 12, 0, 0],
        "bioi-contour": [_, -1, -1, 0, 1, -1, -1],
        "dur-ratio": [_, 0.5, 1, 2, 0.5, 0.5, 1],
        "metaccent": [4, 6, 3, 4, 3, 4, 2],
        "met-interval": [_, 2, -3, 1, -1, 1, -2],
        "crotchet": [1, 1, 0, 1, 0, 1, 0],
        "thr-cpint-tactus": [_, 2, _, 5, _, 6, _],
        "cpintfref": [5, 7, 2, 0, 0, 6, 5],
        "inscale": [1, 1, 1, 1, 1, 0, 1],
        "cpcint": [_, 2, 7, -2, 0, 6, -1],
        "newcontour": [_, _, 1, 0, 0, 0, 0],
        "proximity": [_, 4, 0, 4, 6, 0, 0],
        "registral-direction": [_, _, 1, 1, 0, 0, _],
        "intervallic-difference": [_, _, 0, 1, 1, 0, _],
        "registral-return": [_, _, 0, 0, 0, 0, 0],
        "closure": [_, _, 0, 2, 1, 1, 1],
    }.items(),
)
def test_melodic_viewpoints(name, expected):
    assert symbols(TUNE, name) == expected


def test_the_range_and_the_return():
    tune = {"Pitch": [60, 64, 59, 63, 66]}
    assert symbols(tune, "cpintfmax") == [None, 4, -5, -1, 2]
    assert symbols(tune, "cpintfmin") == [None, 4, -1, 4, 7]
    assert symbols(tune, "registral-return") == [None, None, 2, 2, 0]


def test_a_minor_key_is_told_from_a_major_one():
    assert symbols({"Pitch": [57, 60, 64, 62, 59, 57, 64]}, "cpintftonic")[-1] == 12 + 7
    assert symbols({"Pitch": [57, 61, 64, 62, 59, 57, 64]}, "cpintftonic")[-1] == 7


@pytest.mark.parametrize("name", ["cpintfkey", "cpintftonic"])
def test_the_key_so_far_is_the_same_in_every_key(tunes, name):
    for shift in range(1, 12):
        assert mvs.derive(tunes.assign(Pitch=tunes.Pitch + shift), name).equals(
            mvs.derive(tunes, name)
        )


def test_the_local_key_comes_from_the_last_four_chords():
    chart = mvs.read_chart("Eb | N.C. | N.C. | N.C. | G | G")
    assert symbols(chart, "RootIntLocal")[-2:] == [4, 0]
    assert symbols(chart, "RootIntKey")[-2:] == [4, 4]


def test_the_move_of_four_bars_ago():
    assert symbols(mvs.read_chart("D | E | A | G | C | C | C | C"), "move-4bar")[4:] == [
        -1,
        2,
        5,
        10,
    ]


def test_the_greatest_entropy_counts_only_what_is_possible():
    chart = mvs.read_chart("C D E F | C")
    [target] = Task(mvs.Model("PosInBar"), chart).targets
    assert np.exp(target.max_entropy) == pytest.approx([4, 4, 3, 2, 1])


def test_an_opening_silence_is_among_the_gaps():
    notes = pd.DataFrame({"piece": "a", "Onset": [72, 96, 108]})
    assert mvs.Model("Onset", ltm=None).distributions(notes).columns.tolist() == [0, 12, 24, 72]


def test_a_tie_in_selection_goes_to_the_earlier_viewpoint(tunes):
    for pool in ["cpint:pulses", "cpint"], ["cpint", "cpint:pulses"]:
        model, steps = mvs.select(mvs.Model("Pitch"), tunes, pool)
        assert [*map(str, model.viewpoints)] == [*steps.viewpoint] == [pool[0].replace(":", "⊗")]


def test_the_networks_histograms_fade():
    events = Events(pd.DataFrame({"piece": "a", "Pitch": [64, 60, 62]}))
    [features] = pitch_features(events, np.array([2]))
    heard = features[3 * 29 :][:25]  # after three intervals, each with 25 classes and 4 numbers
    assert (heard[[12, 16]] / 2) ** 2 == pytest.approx([4 / 7, 3 / 7])  # as 1 is to 0.75


@pytest.mark.parametrize("types", [["7"], ["7", "maj"], ["7", "maj", "min"]])
def test_a_value_that_no_joint_value_has_gets_nothing(types):
    # The root -1 needs the type NC, which this alphabet lacks.
    chords = pd.DataFrame({"Root": [0, 0], "ChordType": "7"})
    alphabets = {"Root": [-1, 0], "ChordType": types}
    found = last_distribution(chords, "Root", "Root:ChordType", alphabets=alphabets)
    assert found == pytest.approx([0, 1])
