"""A difference between the books and Nova, and the writes that would mend it."""

from collections.abc import Set
from typing import NamedTuple

from placement.model.audit import Violation
from placement.model.consumer import Allocations, Consumer, ConsumerWrite
from placement.model.durations import shown_duration


class Mend(NamedTuple):
    description: str
    writes: tuple[ConsumerWrite, ...] = ()
    """To be made together. Each expects the generation that the audit saw."""
    removed_provider: str | None = None


class Difference(NamedTuple):
    violation: Violation
    roots: Set[str]
    """The hosts that it concerns."""
    message: str
    remedy: str
    mend: Mend | None = None


def too_young(min_age: float) -> str:
    return f"Leave it: it was written less than {shown_duration(min_age)} ago."


def freeing(consumer: Consumer) -> Mend:
    return Mend(f"Free all that {consumer.uuid} holds.", (rewriting(consumer, {}),))


def rewriting(consumer: Consumer, allocations: Allocations) -> ConsumerWrite:
    owner = consumer.project_id, consumer.user_id, consumer.consumer_type
    return ConsumerWrite(consumer.uuid, allocations, *owner, consumer.generation)
