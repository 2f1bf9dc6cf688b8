"""The mistakes in a document, gathered so that its author can mend them all in one go."""

from collections.abc import Collection, Iterable

from placement.errors import Invalid, clipped
from placement.text.spelling import counted

Path = tuple[str | int, ...]
"""The keys and positions that lead to a value."""

MOST_MISTAKES = 100
_MOST_IN_DETAIL = 10


class Mistakes:
    def __init__(self) -> None:
        self._found: list[tuple[Path, str]] = []

    def add(self, path: Path, message: str) -> None:
        # An entry that stands for many providers is wrong once. Its first message says how.
        if self.has(path):
            return
        self._found.append((path, message))
        if len(self._found) == MOST_MISTAKES:
            self.refuse_any()

    def __len__(self) -> int:
        return len(self._found)

    def has(self, path: Path) -> bool:
        return any(known == path for known, _ in self._found)

    def has_within(self, path: Path) -> bool:
        return any(known[: len(path)] == path for known, _ in self._found)

    def add_unless_explained(self, path: Path, message: str) -> None:
        """For what may only follow from a mistake that is known to lie within `path`."""
        if not self.has_within(path):
            self.add(path, message)

    def split_off(self, keys: Collection[str]) -> "Mistakes":
        """Those under these top-level keys, which it then no longer has."""
        others = Mistakes()
        others._found = [each for each in self._found if each[0] and each[0][0] in keys]
        self._found = [each for each in self._found if each not in others._found]
        return others

    def refuse_any(self) -> None:
        if not (found := self._found):
            return
        first = " ".join(f"{shown_path(path)}: {text}" for path, text in found[:_MOST_IN_DETAIL])
        mistakes = [
            {"path": [clipped(k) if isinstance(k, str) else k for k in path], "message": text}
            for path, text in found
        ]
        raise Invalid(f"{headline(len(found))} {first}", "apply.invalid", mistakes=mistakes)


def headline(mistakes: int) -> str:
    more = " or more" if mistakes >= MOST_MISTAKES else ""
    return f"Nothing was applied: {counted(mistakes, 'mistake')}{more}."


def shown_path(path: Iterable[str | int]) -> str:
    """`providers[0].inventories.VCPU`"""
    steps = (f"[{key}]" if isinstance(key, int) else f".{clipped(key)}" for key in path)
    return "".join(steps).removeprefix(".") or "top level"
