"""A move stays in its zone. The hosts that are in none form one of their own."""

from collections.abc import Iterator

from placement.engine.index.areas import hosts_sharing
from placement.engine.rules.rule import HostFilter, Subject
from placement.engine.scenario import Scenario
from placement.model.aggregates import ZONE

ITS_ZONE = "its zone"


def same_zone(cloud: Scenario, subject: Subject) -> Iterator[HostFilter]:
    if subject.origin and subject.zone:
        allows = hosts_sharing(cloud.index, ZONE, subject.origin.zones)
        yield HostFilter(ITS_ZONE, allows, subject.zone)
