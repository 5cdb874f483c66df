"""The kernel against IDyOM 1.7.1. test_plain_system.py holds it to the rules written plainly."""

import gzip
import json
import os
import pickle
import subprocess
import sys
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mvs.errors import InputError
from mvs.ppm import Memory
from mvs.ppm.automaton.counts import LONG
from mvs.viewpoints.symbols import PresentAlphabets, Symbols


def flatten(pieces):
    numbers = np.array([symbol + 1 for piece in pieces for symbol in piece], np.uint32)
    ends = np.array([i == len(piece) - 1 for piece in pieces for i in range(len(piece))], bool)
    return Symbols(numbers, {}, SimpleNamespace(ends=ends)), np.arange(len(numbers))


def trained(memory, pieces):
    ppm = memory.empty()
    if memory.kind != "STM":
        ppm.learn(*flatten(pieces))
    return ppm


def predict(ppm, pieces, size, together=True):
    symbols, rows = flatten(pieces)
    table = np.arange(1, size + 1, dtype=np.uint32)[None], np.int32([size])
    alphabets = PresentAlphabets(np.zeros(len(rows), np.int32), *table, range(20))
    mark = ppm.mark()
    probabilities, orders = ppm.predict(symbols, rows, alphabets, together)
    ppm.return_to(mark)
    return probabilities, orders[:, 0]


def check_against_idyom(path):
    for case in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
        bound = "*" if case["order_bound"] is None else case["order_bound"]
        flags = "I" * case["interpolated"] + "U" * case["update_exclusion"]
        shorthand = f"{case['mode']}{case['escape'][-1]}{bound}{flags}".upper()
        ppm = trained(Memory(shorthand, exclusion=case["exclusion"]), case["train"])
        probabilities, orders = predict(ppm, case["test"], case["alphabet_size"])
        expected = np.concatenate(case["distributions"])
        expected /= expected.sum(axis=1, keepdims=True)
        assert np.abs(probabilities - expected).max() < 2e-6, case["id"]
        assert orders.tolist() == sum(case["orders"], []), case["id"]


def test_a_sample_of_idyoms_distributions():
    check_against_idyom(Path(__file__).parent / "data" / "idyom_ppm_sample.jsonl.gz")


def test_all_of_idyoms_distributions(reference):
    check_against_idyom(reference / "idyom_ppm.jsonl.gz")


memories = st.builds(
    Memory,
    st.from_regex(r"(STM|LTM|LTM\+)[ABCDX](\*|\*|\*|0|1|3|40)I?U?", fullmatch=True),
    st.booleans(),
    st.sampled_from(["current", "2016"]),
)
# Loops with deviants reach the long contexts that are counted in splay trees.
loops = st.tuples(st.lists(st.integers(0, 3), min_size=1, max_size=3), st.integers(1, LONG + 20))
pieces = st.lists(loops, min_size=1, max_size=3).map(lambda runs: sum((a * n for a, n in runs), []))
corpora = st.lists(pieces, min_size=1, max_size=3)


@given(memories, corpora, corpora)
def test_scoring_apart_leaves_no_trace(memory, training, scored):
    ppm = trained(memory, training)
    before = pickle.dumps(ppm)
    apart, _ = predict(ppm, scored, 4, together=False)
    alone = [predict(pickle.loads(before), [piece], 4)[0] for piece in scored]
    np.testing.assert_array_equal(apart, np.concatenate(alone))
    np.testing.assert_array_equal(apart, predict(ppm, scored, 4, together=False)[0])
    assert pickle.dumps(ppm) == before


def of_random_loops():
    random, found = np.random.default_rng(0), []

    def piece():
        loops = [random.integers(4, size=random.integers(1, 4)).tolist() for _ in range(4)]
        return sum((loop * random.integers(1, 10) for loop in loops), [])

    for kind, bound, flags, *others in product(
        ["LTM", "LTM+", "STM"], ["*", 7], ["", "I", "IU"], [False, True], ["current", "2016"]
    ):
        ppm = trained(Memory(f"{kind}C{bound}{flags}", *others), [piece() for _ in range(6)])
        found += [predict(ppm, [piece(), piece()], 4, together)[0] for together in (True, False)]
    return np.concatenate(found)


def test_counting_in_trees_changes_no_number(tmp_path):
    """Here no context is long enough for a tree, and in the other process nearly all are."""
    code = (
        "from mvs.ppm.automaton import contexts, counts; contexts.LONG = counts.LONG = 2;"
        "import test_ppm; test_ppm.of_random_loops().tofile('found')"
    )
    tests = Path(__file__).parent
    env = {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPATH": f"{tests}{os.pathsep}{tests.parent}"}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=os.environ | env, check=True)
    np.testing.assert_allclose(np.fromfile(tmp_path / "found"), of_random_loops().ravel(), 1e-12)


def test_a_long_run_without_exclusion_leaves_every_symbol_possible():
    piece = [0] * 2000 + [1] + [0] * 1500 + [2]
    probabilities, _ = predict(Memory("STMA*", exclusion=False).empty(), [piece], 3)
    assert probabilities.min() > 0


@pytest.mark.parametrize("shorthand", ["STMC*IM", "LTM+", "STM+C*", "LTME2", "STMC*II", 3])
def test_a_bad_shorthand_is_explained(shorthand):
    with pytest.raises(InputError, match="is not a memory"):
        Memory(shorthand)
