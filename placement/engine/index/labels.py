"""Which rows have which traits, or are in which aggregates."""

import copy
from array import array
from collections.abc import Collection, Iterable

import numpy as np

from placement.engine.arrays import Mask, Numbers, widened

_SPARE_SETS = 1024


class Labels:
    """Providers are much alike, so a row holds only the number of its set of labels."""

    def __init__(self) -> None:
        self.set_of_row: Numbers = np.zeros(0, dtype=np.int64)
        self.version = object()
        """Replaced whenever a row's labels change."""
        self._forget_sets()

    def _forget_sets(self) -> None:
        self.sets: list[tuple[str, ...]] = [()]
        self._numbers: dict[tuple[str, ...], int] = {(): 0}
        self._sets_with: dict[str, array[int]] = {}

    def copy(self) -> "Labels":
        twin = copy.copy(self)
        twin.set_of_row, twin.sets = self.set_of_row.copy(), self.sets.copy()
        twin._numbers = self._numbers.copy()
        twin._sets_with = {label: numbers[:] for label, numbers in self._sets_with.items()}
        return twin

    def of(self, row: int) -> tuple[str, ...]:
        return self.sets[int(self.set_of_row[row])]

    def widen(self, rows: int) -> None:
        self.set_of_row = widened(self.set_of_row, rows, 0)

    def assign(self, rows: Numbers | list[int], labels: Iterable[tuple[str, ...]]) -> None:
        if len(self.sets) > 2 * len(self.set_of_row) + _SPARE_SETS:
            self._drop_unused_sets()
        numbers = [self._number(each) for each in labels]
        if (self.set_of_row[rows] != numbers).any():
            self.set_of_row[rows], self.version = numbers, object()

    def having_any(self, labels: Iterable[str], rows: Numbers) -> Mask:
        sets = np.zeros(len(self.sets), dtype=np.bool_)
        for label in labels:
            if numbers := self._sets_with.get(label):
                sets[np.frombuffer(numbers, dtype=np.int64)] = True
        return sets.take(self.set_of_row.take(rows))

    def count_lacking(self, labels: Collection[str], rows: Numbers) -> Numbers:
        """How many of these labels each row does not have."""
        lacking = np.full(len(self.sets), len(labels))
        for label in labels:
            if numbers := self._sets_with.get(label):
                lacking[np.frombuffer(numbers, dtype=np.int64)] -= 1
        return lacking.take(self.set_of_row.take(rows))

    def _number(self, labels: tuple[str, ...]) -> int:
        number = self._numbers.get(labels)
        if number is None:
            number = self._numbers[labels] = len(self.sets)
            self.sets.append(labels)
            for label in labels:
                if label not in self._sets_with:
                    self._sets_with[label] = array("q")
                self._sets_with[label].append(number)
        return number

    def _drop_unused_sets(self) -> None:
        old = self.sets
        self._forget_sets()
        self.set_of_row[:] = [self._number(old[number]) for number in self.set_of_row.tolist()]
