"""Measure speed and memory, and print the tables of docs/speed.md.

Every job runs in a process of its own, with compiled code warm, and reports its peak memory.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

import inputs
import pandas as pd
from timing import gigabytes, header, python, row, seconds, warm_and_measure

import mvs
from mvs.experiments import chord_system, tune

ROOT = Path(__file__).resolve().parent.parent
IDYOM = pd.read_csv(ROOT / "data/published/idyom-times.csv").to_numpy().tolist()
THREE = ["Pitch", "cpint", "contour"]
TONES = ["random", "four-note loop", "one repeated note"]
TONES += [f"{when} deviant" for when in ("early", "middle", "late")]


def on_bach(targets, viewpoints, memories):
    bach, stm = mvs.load("bach"), "STMX*IU" if memories == "both" else None
    model = mvs.Model(targets.split(), viewpoints.split(), stm=stm)
    return median(seconds(partial(mvs.cross_validate, model, bach.copy())) for _ in range(31))


def tuning(corpus, *merged):
    events = mvs.load(corpus)
    tune(chord_system(True), events[:500], folds=2)
    return seconds(lambda: [tune(chord_system(each), events) for each in merged])


def next_event(training):
    model = mvs.Model("Pitch", THREE).fit(inputs.melodies(training))
    return seconds(partial(mvs.next_event, model, inputs.melodies(100, seed=1)), 51)


def long_piece(kind):
    model = mvs.Model("Pitch").fit(inputs.melodies(10_000))
    return seconds(partial(model.score, inputs.tones(kind)), 5)


def folds_of(events):
    table = inputs.melodies(events)
    job = partial(mvs.cross_validate, mvs.Model("Pitch", THREE), table)
    return seconds(job, 1 if events > 10**5 else 5)


def command(words, pieces=0, length=60, first_time=False):
    """`{midi}` and `{csv}` in the words stand for so many made-up pieces."""
    with tempfile.TemporaryDirectory() as folder:
        table = inputs.melodies(max(pieces, 1) * length, length)
        table.to_csv(csv := f"{folder}/pieces.csv", index=False)
        os.mkdir(midi := f"{folder}/midi")
        for name, notes in table.groupby("piece") if "{midi}" in words else ():
            inputs.write_midi(f"{midi}/{name}.mid", notes)
        for corpus in set(words.split()) & {*mvs.corpora.NAMES}:
            mvs.load(corpus)
        if "--recommended" in words:
            mvs.score(table[:60], inputs.melodies(1000, seed=1), mvs.recommended("pitch"))
        env = os.environ | ({"NUMBA_CACHE_DIR": f"{folder}/numba"} if first_time else {})
        run = partial(python, "-m", "mvs", *words.format(midi=midi, csv=csv).split(), env=env)
        took, usage = run()
        return (took if took > 4 else median(run()[0] for _ in range(3))), gigabytes(usage)


def public_calls(events):
    table, other = inputs.melodies(events), inputs.melodies(events, seed=1)
    model = mvs.Model("Pitch", THREE).fit(other)
    best = mvs.recommended("pitch").fit(other[:1000])
    pool = mvs.pool(["Pitch", "cpint", "contour", "cpintfref", "Duration"], "Pitch")
    calls = {
        "`Model.fit`": lambda t: mvs.Model("Pitch", THREE).fit(t),
        "`Model.score`": model.score,
        "`Model.distributions`": model.distributions,
        "`Model.weights`": model.weights,
        "`derive`, three viewpoints": lambda t: mvs.derive(t, THREE),
        "`sample`, 100 events": lambda t: mvs.sample(model, t[:100], 100),
        "`compare`, four models": partial(mvs.compare, [model] * 4),
        f"`select`, a pool of {len(pool)}": lambda t: mvs.select(model, t, pool),
        "`search_biases`": partial(mvs.search_biases, model),
        "`near_copies`": lambda t: mvs.near_copies(t, other[: len(t)]),
        '`recommended("pitch").fit`': mvs.recommended("pitch").fit,
        '`recommended("pitch").score`': best.score,
        "`mml.message_lengths`": mvs.mml.message_lengths,
    }
    if hasattr(mvs, "next_events"):
        calls["`next_events`"] = partial(mvs.next_events, model)
        calls["`without_copies`"] = lambda t: mvs.without_copies(other[: len(t)], t)
    for call in calls.values():
        call(table[:1000])
    return {
        name: seconds(partial(call, table), 5 if events < 10**4 else 1)
        for name, call in calls.items()
    }


def reading(suffix):
    with tempfile.TemporaryDirectory() as folder:
        files = {events: inputs.write(folder, suffix, events) for events in (100, 4_000, 40_000)}
        mvs.read(files[100])
        return {f"{n:,}": seconds(partial(mvs.read, file), 3) for n, file in files.items()}


# A job gives its time, or its time and memory, or the times of several things.
SECTIONS = {
    "idyom": {", ".join(case[:3]): (on_bach, *case[:3]) for case in IDYOM},
    "commands": {
        "`mvs --help`": (command, "--help"),
        "20 MIDI files, `--train german`": (command, "score {midi} --train german", 20),
        "The same, first after installing": (command, "score {midi} --train german", 20, 60, True),
        "`mvs score realbook --recommended`": (command, "score realbook --recommended"),
        "`mvs score bach --recommended`": (command, "score bach --recommended"),
        "90 MIDI files, `--train essen --recommended`": (
            command, "score {midi} --train essen --recommended", 90, 12,
        ),
        **{f"{n:,} eight-note pieces": (command, "score {csv}", n, 8) for n in (2_000, 20_000)},
    },
    "jobs": {
        "Experiment 3's two selections and bias searches": (tuning, "realbook", True, False),
        "Merged selection and bias search on all of `jazz`": (tuning, "jazz", True),
        **{f"`next_event`, trained on {n:,} events": (next_event, n) for n in (10**4, 10**6)},
        **{f"One piece of 100,000 events: {kind}": (long_piece, kind) for kind in TONES},
    },
    "growth": {f"{events:,} events": (folds_of, events) for events in (10**4, 10**5, 10**6)},
    "calls": {f"{events:,} events": (public_calls, events) for events in (10**3, 10**5)},
    "readers": {f"`{s}`": (reading, s) for s in (".mid", ".csv", *inputs.TEXT_FORMATS)},
}  # fmt: skip


def measure(interpreter, section, job):
    """The times of a job by name, and its memory. Nothing, if another version cannot do it."""
    ours = interpreter == sys.executable
    env = {k: v for k, v in os.environ.items() if ours or k != "PYTHONPATH"}
    env |= (
        {} if ours else dict.fromkeys(["MVS_DATA", "NUMBA_CACHE_DIR"], str(ROOT / "build/beside"))
    )
    words = [interpreter, __file__, section, "--job", job]
    done = subprocess.run(words, env=env, capture_output=True, text=True, cwd=Path(__file__).parent)
    if done.returncode:
        return sys.exit(done.stderr) if ours else ({}, "")
    found, memory = json.loads(done.stdout)
    found, memory = found if isinstance(found, list) else (found, memory)
    return {f"{job}: {k}": v for k, v in found.items()} if isinstance(found, dict) else {
        job: found
    }, memory


def table(section, beside, rounds):
    """Print a section, and return each job's gain on the other version."""
    header(section, "Time", "Memory", *(["Beside", "Memory", "Gain"] if beside else []))
    gains, interpreters = [], [sys.executable, *filter(None, [beside])]
    for job in SECTIONS[section]:
        runs = [[measure(each, section, job) for each in interpreters] for _ in range(rounds)]
        for name in runs[0][0][0]:
            cells = []
            for side in zip(*runs, strict=True):
                if name in side[0][0]:
                    cells += [median(times[name] for times, _ in side), side[0][1]]
            if cells[2:]:  # turn by turn, since a shared machine's speed drifts
                gains.append(median(theirs[0][name] / ours[0][name] for ours, theirs in runs))
            row(name, *cells, *([f"{gains[-1]:.2f}"] if cells[2:] else []))
    return gains


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}")
    parser.add_argument(
        "--beside", metavar="PYTHON", help="an interpreter with mvs 0.1.0, to take turns with"
    )
    parser.add_argument("--rounds", type=int, default=1, help="take the median of so many turns")
    parser.add_argument("--job", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        sys.exit(f"No section named {unknown.pop()}. Use {', '.join(SECTIONS)}.")
    if options.job:
        print(json.dumps(warm_and_measure(*SECTIONS[options.sections[0]][options.job])))
        return
    for section in options.sections or SECTIONS:
        gains = table(section, options.beside, options.rounds)
        if section == "idyom" and gains:
            ratios = [
                1000 * idyom / old * gain
                for (*_, idyom, old), gain in zip(IDYOM, gains, strict=True)
            ]
            print("\nTimes IDyOM, and the mean:", *map(round, [*ratios, geometric_mean(ratios)]))


if __name__ == "__main__":
    main()
