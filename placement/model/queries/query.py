"""What a scheduler asks for, once parsed."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace

from placement.errors import Invalid, clipped, listed
from placement.model.facts import NO_NEEDS, Needs


@dataclass(frozen=True, slots=True)
class Condition:
    """A condition on traits or aggregates: one of each clause, and none of `forbidden`."""

    clauses: tuple[frozenset[str], ...] = ()
    forbidden: frozenset[str] = frozenset()

    @classmethod
    def all_of(cls, parts: Iterable["Condition"]) -> "Condition":
        every = list(parts)
        clauses = dict.fromkeys(clause for part in every for clause in part.clauses)
        return cls(tuple(clauses), frozenset().union(*(part.forbidden for part in every)))

    def __bool__(self) -> bool:
        return bool(self.clauses or self.forbidden)

    @property
    def names(self) -> frozenset[str]:
        return self.forbidden.union(*self.clauses)

    @property
    def contradictions(self) -> list[str]:
        """The names of clauses that are forbidden whole."""
        return sorted({n for clause in self.clauses if clause <= self.forbidden for n in clause})


@dataclass(frozen=True, slots=True)
class Group:
    """The parameters that share a suffix. The unsuffixed group's is empty."""

    suffix: str = ""
    resources: Mapping[str, int] = field(default_factory=dict)
    traits: Condition = Condition()
    aggregates: Condition = Condition()
    in_tree: str | None = None

    def expect_known(self, classes: Container[str], traits: Container[str]) -> None:
        for name in self.resources:
            if name not in classes:
                raise Invalid(
                    "Invalid resource class in resources parameter: "
                    f"No such resource class {clipped(name)}."
                )
        _expect_known_traits(self.traits, traits)


@dataclass(frozen=True, slots=True)
class Query:
    groups: tuple[Group, ...]
    isolate: bool = False
    root_traits: Condition = Condition()
    same_subtrees: tuple[frozenset[str], ...] = ()
    limit: int | None = None
    one_provider_per_tree: bool = False
    needs: Needs = NO_NEEDS
    """Of a flavor under `/ext`. No query string says this, and a search never reads it."""

    @property
    def amounts(self) -> Counter[str]:
        """By class, what all its groups ask for together."""
        amounts: Counter[str] = Counter()
        for group in self.groups:
            amounts.update(group.resources)
        return amounts

    @property
    def required_traits(self) -> frozenset[str]:
        """Those that it requires anywhere, alone or as one of several."""
        conditions = self.root_traits, *(group.traits for group in self.groups)
        return frozenset().union(*(clause for each in conditions for clause in each.clauses))

    def capped(self, most: int) -> "Query":
        """With a limit of at most `most`, unless that is negative."""
        return self if most < 0 else replace(self, limit=max(1, min(most, self.limit or most)))

    def expect_known(self, classes: Container[str], traits: Container[str]) -> None:
        _expect_known_traits(self.root_traits, traits)
        for group in self.groups:
            group.expect_known(classes, traits)


def _expect_known_traits(wanted: Condition, known: Container[str]) -> None:
    if unknown := sorted(name for name in wanted.names if name not in known):
        raise Invalid(f"No such trait(s): {listed(unknown)}.")
