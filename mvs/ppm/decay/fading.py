"""What a memory that fades knows of one viewpoint: its traces, and the clock that ages them."""

from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from ...errors import InputError
from ...events import TIMING, Events
from ...support.parallel import stop_if_abandoned
from ...viewpoints.symbols import PresentAlphabets, Symbols
from .traces import BLANK_ROWS, TRACE, Kernel, Store, forget, hear

SECOND = 10**9  # we count whole nanoseconds, so that rounding never decides if a trace has left
MOST_TRACES = 10**8  # events × orders, which take 6.4 GB

_NO_NUMBERS = np.zeros(0, np.int32)
NOTHING_ASKED = PresentAlphabets(_NO_NUMBERS, np.zeros((0, 0), np.uint32), _NO_NUMBERS, {})


class Clock(NamedTuple):
    """How far a memory has got."""

    items: int = BLANK_ROWS
    first_item: int = BLANK_ROWS  # of the present piece
    last: float | None = None  # the latest event's time, as its table gives it
    gap: float = 0.0  # the latest time between two events of a piece
    offset: float = 0.0  # from the present piece's times to the memory's, which never go back

    def at_new_piece(self, start: float) -> "Clock":
        """A piece keeps its times if they are later than the last, or else follows straight on."""
        if self.last is None:
            return self._replace(offset=-start)
        late = 0 if start > self.last else self.last + self.gap - start
        return self._replace(first_item=self.items, offset=self.offset + late)


class Fading:
    """`system.learning.Knowledge` explains the methods."""

    def __init__(self, kind: str, kernel: Kernel, seed: int) -> None:
        self.kind, self.kernel, self.seed = kind, kernel, seed
        self.clock, self.marks = Clock(), list[tuple[Clock, np.ndarray]]()
        reached = np.full((2, kernel.orders), BLANK_ROWS)
        self.store = Store(np.zeros(0, TRACE), np.zeros(0), np.zeros(0, int), reached)
        self.store = self._copy_with_room(BLANK_ROWS)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"store": self._copy_with_room(self.clock.items)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # joblib may hand a worker arrays that cannot be written to.
        store = Store._make(np.require(each, requirements="W") for each in state["store"])
        vars(self).update(state, store=store)

    def learn(self, symbols: Symbols, rows: np.ndarray) -> None:
        self._make_room(len(rows))
        self._go_through(symbols, rows, NOTHING_ASKED, np.full(len(rows), -1, np.int32), False)

    def predict(
        self, symbols: Symbols, rows: np.ndarray, alphabets: PresentAlphabets, together: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        forgets, situation = self.kind == "STM" or not together, alphabets.situation
        p, orders = self._go_through(symbols, rows, alphabets, situation, forgets)
        totals = p.sum(axis=1, keepdims=True)
        return np.divide(p, totals, out=p, where=totals > 0), orders

    def mark(self) -> int:
        self.marks.append((self.clock, self.store.reached.copy()))
        return len(self.marks)

    def return_to(self, depth: int) -> None:
        clock, reached = self.marks[depth - 1]
        if clock.items < self.clock.items:
            forget(self.store, self.kernel, self.clock.items, clock.items, reached)
        self.clock, self.marks = clock, self.marks[: depth - 1]

    def _go_through(
        self,
        symbols: Symbols,
        rows: np.ndarray,
        alphabets: PresentAlphabets,
        situation: np.ndarray,
        forgets: bool,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Hear one piece after another, and predict the rows that have a situation."""
        events, width = symbols.events, alphabets.symbols.shape[1]
        times, gaps = events.once(("seconds", "times and gaps"), lambda: _times_and_gaps(events))
        # An event's own time would give its rhythm away, so that is asked for at the one before.
        rhythmic = not {"PosInBar", *TIMING}.isdisjoint(symbols.viewpoint.reads)
        defined, outputs = symbols.numbers[rows] > 0, np.cumsum(situation >= 0) - 1
        p = np.zeros((alphabets.predicted, width))
        orders = np.zeros((len(p), 2), np.int32)
        work = np.zeros(len(alphabets.vocabulary) + 1, int), np.zeros(width)

        for part in np.split(np.arange(len(rows)), np.flatnonzero(events.ends[rows[:-1]]) + 1):
            stop_if_abandoned()
            first, last = rows[part[0]], rows[part[-1]]
            if events.number[first] == 0:
                if forgets:
                    self.mark()
                self.clock = self.clock.at_new_piece(times[first])
                self._make_room(events.sizes[events.piece[first]])
            part = part[defined[part]]
            heard, asked, clock = rows[part], part[situation[part] >= 0], self.clock
            new, now = np.arange(len(heard)) + clock.items, times[heard] + clock.offset
            self.store.times[new], self.store.places[new] = now, new - clock.first_item
            found = np.zeros((len(asked), width)), np.zeros((len(asked), 2), np.int32)
            hear(
                self.store, self.kernel, clock.items, symbols.numbers[heard],
                now - gaps[heard] * rhythmic,
                (situation[asked], alphabets.symbols, alphabets.sizes),
                self._noise(symbols, rows[asked], width), work, *found,
            )  # fmt: skip
            p[outputs[asked]], orders[outputs[asked]] = found
            items, gap = clock.items + len(heard), gaps[last] or clock.gap
            self.clock = clock._replace(items=items, last=times[last], gap=gap)
            if forgets and events.ends[last]:
                self.return_to(len(self.marks))
        return p, orders

    def _noise(self, symbols: Symbols, rows: np.ndarray, width: int) -> np.ndarray:
        """As [event, order, value]. No draw depends on what else is scored, or has been."""
        if not (self.kernel.noise and len(rows)):
            return np.zeros((0, 0, 0))
        from scipy.special import ndtri

        events, shape = symbols.events, (rows[-1] - rows[0] + 1, self.kernel.orders, width)
        source = f"{self.kind} {symbols.viewpoint} {events.names[events.piece[rows[0]]]}"
        stream = np.random.PCG64([self.seed, crc32(source.encode(errors="replace"))])
        stream.advance(int(events.number[rows[0]]) * shape[1] * shape[2])
        uniform = np.random.Generator(stream).random(shape)[rows - rows[0]]
        return -self.kernel.noise * ndtri((1 - uniform) / 2)

    def _make_room(self, more: int) -> None:
        if (items := self.clock.items + more) * self.kernel.orders > MOST_TRACES:
            raise InputError(
                f"A Decay holds at most {MOST_TRACES:,} traces, one for each event and order. "
                "Lower its order_bound, or give it fewer events."
            )
        if items > len(self.store.times):
            self.store = self._copy_with_room(2 * items)

    def _copy_with_room(self, items: int) -> Store:
        def resized(array: np.ndarray, each: int) -> np.ndarray:
            new, kept = np.zeros(items * each, array.dtype), array[: self.clock.items * each]
            new[: len(kept)] = kept
            return new

        traces, times, places, reached = self.store
        traces = resized(traces, self.kernel.orders)
        return Store(traces, resized(times, 1), resized(places, 1), reached.copy())


def _times_and_gaps(events: Events) -> tuple[np.ndarray, np.ndarray]:
    """Each event's time, and the time since the one before it in its piece, or else 0."""
    times = np.round(events.numbers("seconds") * SECOND)
    if not (known := np.isfinite(times)).all():
        raise InputError(
            "A Decay needs each event's time, as a number in the column `seconds`, and "
            f"{events.place(known.argmin())} has none. Add that column to your CSV, which `mvs "
            "events` writes for any music. For a score at 120 quarter notes a minute it is Onset "
            "/ 48: in Python, events.assign(seconds=events.Onset / 48)."
        )
    return times, np.nan_to_num(times - events.previous(times))
