"""`mvs.Model` against the plain system of the lessons, on random systems and random music."""

from dataclasses import replace
from math import log2

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mvs
from mvs.ppm.automaton.counts import LONG
from notebooks.plain_system import Memory, System, Viewpoint, basic, entropy, linked

# --- The same viewpoints and rules as the package's, written from docs/viewpoints.md


def since(attribute, choose, measure):
    """A viewpoint that measures from one earlier event: the last of those that `choose` picks."""

    def symbol(earlier, event):
        chosen = choose(earlier, event)
        return measure(event[attribute], chosen[-1][attribute]) if chosen else None

    return Viewpoint([attribute], symbol)


def previous(earlier, event):
    return earlier


def first(earlier, event):
    return earlier[:1]


def downbeats(earlier, event):
    return [each for each in earlier if each["PosInBar"] == event["PosInBar"] == 0]


def root_interval(root, before):
    return -1 if -1 in (root, before) else (root - before) % 12


VIEWPOINTS = {
    "cpint": since("Pitch", previous, lambda pitch, before: pitch - before),
    "contour": since("Pitch", previous, lambda pitch, before: (pitch > before) - (pitch < before)),
    "cpintfip": since("Pitch", first, lambda pitch, before: pitch - before),
    "thr-cpint-fib": since("Pitch", downbeats, lambda pitch, before: pitch - before),
    "cpintfref": Viewpoint(["Pitch"], lambda _, event: (event["Pitch"] - event["referent"]) % 12),
    "dur-ratio": since("Duration", previous, lambda duration, before: duration / before),
    "RootInt": since("Root", previous, root_interval),
    "RootIntFiP": since("Root", first, root_interval),
    "MajType": Viewpoint(
        ["ChordType"], lambda _, event: {"NC": 0, "maj": 1, "7": 1, "min": 2}[event["ChordType"]]
    ),
}


def possible_chord(earlier, values):
    if "Root" in values and "ChordType" in values:  # noqa: SIM102
        if (values["Root"] == -1) != (values["ChordType"] == "NC"):
            return False
    place = values.get("PosInBar", 0)
    return not earlier or place == 0 or place > earlier[-1]["PosInBar"]


# --- Random systems and music


def memories(kinds):
    return st.builds(
        Memory,
        kind=st.sampled_from(kinds),
        escape=st.sampled_from("ABCDX"),
        bound=st.sampled_from([None, None, None, 0, 1, 3, 40]),
        interpolated=st.booleans(),
        exclusion=st.booleans(),
        update_exclusion=st.booleans(),
        rules=st.sampled_from(["current", "2016"]),
    )


long_term, short_term = memories(["LTM", "LTM+"]), memories(["STM"])
one_memory = st.tuples(long_term | short_term)
biases = st.sampled_from([0, 1, 2, 7])


def looping(events, most_repeats):
    """Pieces of a few loops, so that long contexts recur and are then broken by a deviant."""
    loops = st.tuples(st.lists(events, min_size=1, max_size=3), st.integers(1, most_repeats))
    pieces = st.lists(loops, min_size=1, max_size=3)
    return pieces.map(lambda runs: [event for loop, times in runs for event in loop * times])


def events_of(alphabets):
    return st.fixed_dictionaries({name: st.sampled_from(a) for name, a in alphabets.items()})


NOTES = {"Pitch": [60, 62, 64, 65, 72], "Duration": [12, 24, 48], "PosInBar": [0, 48]}
CHORDS = {"Root": [-1, 0, 2, 7], "ChordType": ["7", "NC", "maj", "min"], "PosInBar": [0, 2, 4]}
melodies = st.builds(
    lambda piece, tonic: [event | {"referent": tonic} for event in piece],
    looping(events_of(NOTES), 3),
    st.sampled_from([0, 2]),
)


@looping(events_of(CHORDS), 3).map
def charts(piece):
    mended = []
    for event in piece:
        if event["Root"] == -1 or event["ChordType"] == "NC":
            event = event | {"Root": -1, "ChordType": "NC"}
        mended.append(event if possible_chord(mended, event) else event | {"PosInBar": 0})
    return mended


@st.composite
def systems(draw, views, attributes):
    """The arguments of a model. `views` names the viewpoints of each attribute."""
    order = draw(st.permutations(attributes))
    predicted = order[: draw(st.integers(1, len(order)))]
    targets = [predicted] if draw(st.booleans()) else [[name] for name in predicted]
    others = [name for name in views if name not in predicted]
    viewpoints = []
    for target in targets * draw(st.integers(1, 3)):
        read = [*target, *draw(st.lists(st.sampled_from(list(views)), max_size=2))]
        viewpoints.append([draw(st.sampled_from(views[name])) for name in read])
    return {
        "targets": targets,
        "viewpoints": list(dict.fromkeys(tuple(sorted(set(each))) for each in viewpoints)),
        "given": [name for name in others if name not in attributes or draw(st.booleans())],
        "memories": draw(st.tuples(long_term, short_term) | one_memory),
        "biases": (draw(biases), draw(biases)),
    }


# --- The comparison


def table(pieces):
    return pd.DataFrame([{"piece": n} | event for n, piece in enumerate(pieces) for event in piece])


def engine(targets, viewpoints, given, memories, biases, alphabets):
    slots = {"ltm": None, "stm": None}
    for each in memories:
        bound = "*" if each.bound is None else each.bound
        flags = "I" * each.interpolated + "U" * each.update_exclusion
        shorthand = f"{each.kind}{each.escape}{bound}{flags}"
        slots[each.kind[:3].lower()] = mvs.Memory(shorthand, each.exclusion, each.rules)
    return mvs.Model(
        ["⊗".join(target) for target in targets],
        ["⊗".join(parts) for parts in viewpoints],
        given=given,
        viewpoint_bias=biases[0],
        memory_bias=biases[1],
        alphabets=alphabets,
        **slots,
    )


def plain(target, viewpoints, given, memories, biases, alphabets):
    links = [linked(*(VIEWPOINTS.get(name) or basic(name) for name in each)) for each in viewpoints]
    system = System(
        target,
        [each for each in links if set(target) <= set(each.reads)],
        memories,
        {name: values for name, values in alphabets.items() if name not in given},
        *biases,
    )
    return replace(system, possible=possible_chord) if "Root" in alphabets else system


def check(training, scored, together, targets, **settings):
    model = engine(targets, **settings).fit(table(training))
    bits = np.zeros((len(table(scored)), 2))
    for target in targets:
        system, predictions = plain(target, **settings), []
        goes_on = together and any(memory.kind == "LTM+" for memory in system.memories)
        for number, piece in enumerate(scored):
            predictions += system.predict(training + scored[: number * goes_on], piece)
        found = model.distributions(table(scored), together=together, target="⊗".join(target))
        values = [value if len(target) > 1 else (value,) for value in found.columns]
        expected = [[each.get(value, 0) for value in values] for each in predictions]
        np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-12)
        truths = [system.value(event) for piece in scored for event in piece]
        bits += [(-log2(p[true]), entropy(p)) for p, true in zip(predictions, truths, strict=True)]
    found = model.score(table(scored), together=together)[["information_content", "entropy"]]
    np.testing.assert_allclose(found, bits, rtol=0, atol=1e-9)


def corpora(pieces):
    return st.lists(pieces, min_size=1, max_size=3)


PITCH_VIEWS = ["Pitch", "cpint", "contour", "cpintfip", "cpintfref", "thr-cpint-fib"]
NOTE_VIEWS = {"Pitch": PITCH_VIEWS, "Duration": ["Duration", "dur-ratio"], "PosInBar": ["PosInBar"]}
CHORD_VIEWS = {
    "Root": ["Root", "RootInt", "RootIntFiP"],
    "ChordType": ["ChordType", "MajType"],
    "PosInBar": ["PosInBar"],
}
runs = st.lists(looping(events_of({"tone": range(4)}), 40), min_size=1, max_size=2)


@settings(max_examples=100)
@given(one_memory, runs, runs, st.booleans(), st.integers(4, 5))
def test_one_memory_on_long_loops_with_deviants(memory, training, scored, together, size):
    system = {"viewpoints": [["tone"]], "given": [], "memories": memory, "biases": (0, 0)}
    check(training, scored, together, [["tone"]], alphabets={"tone": range(size)}, **system)


@settings(max_examples=100)
@given(systems(NOTE_VIEWS, ["Pitch", "Duration"]), *[corpora(melodies)] * 2, st.booleans())
def test_systems_for_melodies(system, training, scored, together):
    check(training, scored, together, alphabets=NOTES, **system)


@settings(max_examples=100)
@given(systems(CHORD_VIEWS, list(CHORDS)), corpora(charts), corpora(charts), st.booleans())
def test_systems_for_chords(system, training, scored, together):
    check(training, scored, together, alphabets=CHORDS, **system)


def piece(*runs):
    return [{"tone": int(tone)} for run in runs for tone in run]


@pytest.mark.parametrize("rules", ["current", "2016"])
@pytest.mark.parametrize("escape", "ABCDX")
def test_every_smoothing_on_loops(escape, rules):
    training = [piece("01" * 18, "2", "01" * 17, "3"), piece("0" * 36)]
    scored = [piece("01" * 19, "3"), piece("0" * 38, "201")]
    for flags in np.ndindex(2, 2, 2, 2):
        bound, smoothing = [None, 34][flags[0]], map(bool, flags[1:])
        memory = Memory("LTM+", escape, bound, *smoothing, rules)
        system = {"viewpoints": [["tone"]], "given": [], "memories": [memory], "biases": (0, 0)}
        check(training, scored, True, [["tone"]], alphabets={"tone": range(5)}, **system)


@pytest.mark.parametrize("exclusion", [False, True])
def test_contexts_long_enough_to_be_counted_in_trees(exclusion):
    turns, memory = LONG // 2 + 4, Memory("LTM+", exclusion=exclusion)
    training, scored = [piece("01" * turns, "2")], [piece("01" * (turns + 2), "3", "01")]
    system = {"viewpoints": [["tone"]], "given": [], "memories": [memory], "biases": (0, 0)}
    check(training, scored, True, [["tone"]], alphabets={"tone": range(5)}, **system)


def test_the_plain_system_gives_the_papers_abracadabra():
    memory, text = Memory(bound=2, exclusion=False), "abracadabra"
    for i, letter in enumerate(text):
        memory.learn(text[:i], letter)
    assert memory.predict(text, "abcdrz")["d"] == pytest.approx(1 / 14 + 3 / 224 + 5 / 448)
