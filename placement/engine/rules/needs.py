"""A request or a consumer keeps to the hosts that its scheduler would let it have."""

from collections.abc import Iterator

from placement.engine.index.areas import trees_of
from placement.engine.rules.rule import Force, HostFilter, Subject
from placement.engine.scenario import Scenario


def meets_needs(cloud: Scenario, subject: Subject) -> Iterator[HostFilter]:
    for name, hosts, only, soft in subject.needs.host_rules:
        named = trees_of(cloud.index, hosts)
        yield HostFilter(name, named if only else ~named, Force.PREFERENCE if soft else Force.RULE)
