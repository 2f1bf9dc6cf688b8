"""A host that takes only so many consumers, and has them, takes no more."""

from collections.abc import Iterator

from placement.engine.index.areas import slots_of
from placement.engine.rules.rule import Force, HostFilter, Subject
from placement.engine.scenario import Scenario
from placement.model.explanation import Code


def has_a_slot(cloud: Scenario, subject: Subject) -> Iterator[HostFilter]:
    """A scenario counts the slots that are taken from here on, as it counts amounts."""
    if (slots := slots_of(cloud.index)) is not None:
        yield HostFilter("the limit on consumers", slots > 0, Force.ALWAYS, Code.HOST_FULL)
