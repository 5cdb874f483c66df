"""A target: one attribute to predict, or several merged into one (§5.1)."""

import numpy as np

from ..viewpoints.symbols import situations
from .alphabets import Alphabets
from .combination import IMPOSSIBLE


class Target:
    """A target's alphabet, and what is true and what is possible at each event of a table."""

    def __init__(self, attributes: tuple[str, ...], alphabets: Alphabets) -> None:
        self.attributes, self.name, self.events = attributes, "⊗".join(attributes), alphabets.events
        self.values = alphabets.joint(attributes)
        self.size = len(self.values[attributes[0]])
        self.rules = alphabets.rules_for(attributes, self.values)
        self.truth = alphabets.index(self.values, self.events).astype(np.int32)
        situation, examples = situations(self.rules, self.values, self.events, alphabets.predicted)
        self.max_entropy = np.log(self.possible(examples).sum(axis=1))[situation]  # Equation 11

    def possible(self, rows: np.ndarray) -> np.ndarray:
        """Whether each value can occur at each of some rows: [event, value]."""
        possible = np.ones((len(rows), self.size), bool)
        for rule in self.rules:
            possible &= rule.of_every_value(self.values, self.events, rows)
        return possible

    def log_uniform(self, rows: np.ndarray) -> np.ndarray:
        """The log-probabilities of a system that knows nothing. Its entropy is `max_entropy`."""
        return np.where(self.possible(rows), -self.max_entropy[rows, None], IMPOSSIBLE)
