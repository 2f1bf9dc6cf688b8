"""The likely requests, digested into a table that can be tested against many hosts at once."""

import functools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from placement.engine.arrays import Mask, Numbers, as_numbers, run_starts
from placement.engine.filter import constraints
from placement.engine.filter.query import CompiledQuery
from placement.engine.filter.view import Constraint
from placement.engine.scenario import PLENTY
from placement.model.mix import Mix, parsed

Constraints = tuple[Constraint, ...]
_Value = TypeVar("_Value")

# These bound the table's size, whatever the consumers are like.
_MOST_PARTS = 8
_MOST_CLASSES = 24


class Part(NamedTuple):
    """What a request takes from one provider, `copies` times."""

    classes: tuple[str, ...]
    amounts: tuple[int, ...]
    labels: Constraints
    """On the provider's traits and aggregates."""
    copies: int
    apart: bool
    """Each copy needs a provider of its own."""


class Profile(NamedTuple):
    """A request without what ties its parts together, such as `same_subtree`."""

    parts: tuple[Part, ...]
    on_root: Constraints
    somewhere: tuple[Constraints, ...]
    """Each must hold for some provider of the host."""
    amounts: Mapping[str, int]
    """By class, over all its parts."""


class Family:
    """Parts that ask for the same classes in the same way. Its arrays are by part."""

    def __init__(self, parts: list[Part]) -> None:
        self.parts, self.classes, self.apart = parts, parts[0].classes, parts[0].apart
        self.amounts = np.array([part.amounts for part in parts], dtype=np.float32).T
        """By class, then part."""
        self.copies = np.array([[part.copies] for part in parts], dtype=np.float32)
        self.labels, self.labels_of = _numbered(part.labels for part in parts)


class LikelyRequests:
    """Its arrays are by request. Parts are numbered family after family."""

    def __init__(self, profiles: Sequence[Profile], counts: Sequence[int]) -> None:
        self.counts = np.array(counts)
        self.classes = sorted({name for profile in profiles for name in profile.amounts})
        conditions = ((profile.on_root, profile.somewhere) for profile in profiles)
        self.conditions, self.conditions_of = _numbered(conditions)
        parts, numbers = _numbered(part for profile in profiles for part in profile.parts)
        kinds, kind_of_part = _numbered((part.classes, part.apart) for part in parts)
        members = [np.flatnonzero(kind_of_part == kind) for kind in range(len(kinds))]
        self.families = [Family([parts[n] for n in family.tolist()]) for family in members]

        # A request with fewer parts than another repeats its first.
        lengths = as_numbers(len(profile.parts) for profile in profiles)
        places = np.arange(lengths.max())[:, np.newaxis]
        self.has_part: Mask = places < lengths
        """By place in a request, then request: False for such a repeat."""
        numbers = numbers.take(run_starts(lengths) + places * self.has_part)
        self.parts_of: Numbers = np.concatenate(members).argsort().take(numbers)
        """By place in a request, then request."""
        amounts = [[profile.amounts.get(name, 0) for name in self.classes] for profile in profiles]
        self.amounts = np.array(amounts, dtype=np.float32)
        labels = (c for family in self.families for each in family.labels for c in each)
        on_aggregates = constraints.InAggregates, constraints.OutsideAggregates
        self.heeds_aggregates = any(isinstance(label, on_aggregates) for label in labels)


def rivals_of(compiled: CompiledQuery, mix: Mix) -> LikelyRequests:
    """Those of the mix that want one of this request's classes, or failing any, the request."""
    rivals = _rivals(frozenset(compiled.query.amounts), mix)
    return rivals or LikelyRequests([_profile(compiled)], [1])


@functools.lru_cache(maxsize=32)
def _rivals(classes: frozenset[str], mix: Mix) -> LikelyRequests | None:
    known = ((profile, count) for text, count in mix if (profile := _profile_of(text)))
    rivals = [(p, count) for p, count in known if not classes.isdisjoint(p.amounts)]
    askers = Counter(name for profile, _ in rivals for name in profile.amounts)
    if len(askers) > _MOST_CLASSES:
        common = {name for name, _ in askers.most_common(_MOST_CLASSES)}
        rivals = [(p, count) for p, count in rivals if p.amounts.keys() <= common]
    return LikelyRequests([p for p, _ in rivals], [n for _, n in rivals]) if rivals else None


@functools.lru_cache(maxsize=1024)
def _profile_of(text: str) -> Profile | None:
    query = parsed(text)
    return _profile(CompiledQuery(query)) if query else None


def _profile(compiled: CompiledQuery) -> Profile:
    totals: Counter[str] = Counter()
    parts: list[Part] = []
    somewhere: list[Constraints] = [(trait,) for trait in compiled.joint_traits]
    for kind, pick in enumerate(compiled.one_of_each_kind):
        labels = _labels_among(pick.constraints)
        if len(parts) == _MOST_PARTS:
            break
        if pick.resources:
            classes, amounts = zip(*sorted(pick.resources.items()), strict=True)
            amounts = tuple(min(amount, PLENTY) for amount in amounts)
            copies = compiled.kind_of_pick.count(kind)
            parts.append(Part(classes, amounts, labels, copies, compiled.isolate and copies > 1))
            totals.update({name: n * copies for name, n in zip(classes, amounts, strict=True)})
        else:
            somewhere.append(labels)
    return Profile(tuple(parts), _labels_among(compiled.on_root), tuple(somewhere), totals)


def _labels_among(given: Constraints) -> Constraints:
    """The next request like this one will not ask for the very same provider or tree."""
    others = constraints.Supplies, constraints.InTree, constraints.IsProvider
    return tuple(constraint for constraint in given if not isinstance(constraint, others))


def _numbered(values: Iterable[_Value]) -> tuple[list[_Value], Numbers]:
    """The distinct values, and each value's number among them."""
    numbers: dict[_Value, int] = {}
    numbered = as_numbers(numbers.setdefault(value, len(numbers)) for value in values)
    return list(numbers), numbered
