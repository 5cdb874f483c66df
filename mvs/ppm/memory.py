"""The settings of a PPM memory, and the counts that learn and predict with them."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import InputError
from ..support.parallel import stop_if_abandoned
from ..viewpoints.symbols import PresentAlphabets, Symbols
from .automaton.contexts import blank_index
from .automaton.learning import learn_pieces
from .automaton.tables import Tables, empty_tables, mark, trimmed, undo, with_room
from .prediction import predict_pieces
from .smoothing import ESCAPES, UNBOUNDED, Followers, Smoothing

SHORTHAND = re.compile(r"(STM|LTM\+?)([ABCDX])(\*|\d{1,9})(IU|UI|I|U|)")


@dataclass(frozen=True)
class Memory:
    """A short-term or long-term memory and its smoothing, in the shorthand of §4.1.4.

    Notebook 01 teaches it.

    Parameters
    ----------
    shorthand
        `STM`, `LTM` or `LTM+`; an escape method (`A`, `B`, `C`, `D`, or `X` for AX); `*` or an
        order bound; then `I` for interpolation and `U` for update exclusion.
    exclusion
        Whether the symbols that a longer context predicts are left out of a shorter one's total.
    rules
        `"2016"` gives update exclusion as IDyOM had it when the paper was written.

    Examples
    --------
    >>> print(mvs.Model("Pitch", stm=mvs.Memory("STMC*IU", rules="2016")).stm)
    STMC*IU (2016 rules)
    """

    shorthand: str
    exclusion: bool = True
    rules: str = "current"

    def __post_init__(self) -> None:
        if not SHORTHAND.fullmatch(str(self.shorthand)):
            raise InputError(
                f"{self.shorthand!r} is not a memory. Write STM, LTM or LTM+, an escape letter "
                "(A, B, C, D or X), * or an order, then I and U if wanted: 'LTM+C*I', 'STMX2IU'. "
                "To merge attributes, link them in `targets` instead of adding M."
            )
        if self.rules not in ("current", "2016"):
            raise InputError(f"rules must be 'current' or '2016' (as text), not {self.rules!r}.")

    def __str__(self) -> str:
        notes = ["2016 rules"] * (self.rules == "2016") + ["no exclusion"] * (not self.exclusion)
        return self.shorthand + (f" ({', '.join(notes)})" if notes else "")

    @cached_property
    def kind(self) -> str:
        """`STM`, `LTM` or `LTM+`."""
        return SHORTHAND.findall(self.shorthand)[0][0]

    @property
    def order_matters(self) -> bool:
        """Whether the order of the training pieces changes the counts that it predicts from."""
        return self.rules == "2016" and self.shorthand.endswith(("U", "UI"))

    def empty(self) -> "PPM":
        """Counts that have learnt nothing yet."""
        _, escape, bound, flags = SHORTHAND.findall(self.shorthand)[0]
        smoothing = Smoothing(
            escape=ESCAPES.index(escape),
            bound=UNBOUNDED if bound == "*" else int(bound),
            interpolated="I" in flags,
            update_exclusion="U" in flags,
            exclusion=bool(self.exclusion),
            rules_2016=self.rules == "2016",
        )
        return PPM(self.kind, smoothing, empty_tables())


class PPM:
    """What one memory knows of one viewpoint. `system.learning.Knowledge` explains the methods."""

    def __init__(self, kind: str, smoothing: Smoothing, tables: Tables) -> None:
        self.kind, self.smoothing, self.tables = kind, smoothing, tables

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"tables": trimmed(self.tables)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # joblib may hand a worker arrays that cannot be written to.
        tables = Tables._make(np.require(each, requirements="W") for each in state["tables"])
        vars(self).update(state, tables=tables)

    def learn(self, symbols: Symbols, rows: np.ndarray) -> None:
        self.tables, ends = with_room(self.tables, len(rows)), symbols.events.ends
        for start in range(0, len(rows), 200_000):  # compiled code cannot be interrupted
            stop_if_abandoned()
            some = rows[start : start + 200_000]
            learn_pieces(self.tables, symbols.numbers, ends, some, self.smoothing.rules_2016)

    def predict(
        self, symbols: Symbols, rows: np.ndarray, alphabets: PresentAlphabets, together: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        learns, forgets = self.kind != "LTM", self.kind == "STM" or not together
        (situations, candidates, sizes, vocabulary), predicted = alphabets, alphabets.predicted
        p, orders = np.empty((predicted, candidates.shape[1])), np.zeros((predicted, 2), np.int32)
        followers = Followers(*(np.zeros(p.shape[1] + 1, t) for t in (np.uint32, np.uint32, bool)))
        index = blank_index(len(vocabulary))
        self.tables = with_room(self.tables, len(rows) * learns)
        predict_pieces(
            self.tables, self.smoothing, learns, forgets, symbols.numbers, symbols.events.ends,
            rows, (situations, candidates, sizes), index, followers, p, orders,
        )  # fmt: skip
        return p, orders

    def mark(self) -> int:
        return mark(self.tables)

    def return_to(self, depth: int) -> None:
        while undo(self.tables) > depth:
            pass
