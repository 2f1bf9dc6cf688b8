"""A request or a consumer keeps to the hosts that its scheduler would let it have."""

from collections.abc import Iterator

import numpy as np

from placement.engine.index.areas import trees_of
from placement.engine.rules.rule import Force, HostFilter, Subject
from placement.engine.scenario import Scenario


def meets_needs(cloud: Scenario, subject: Subject) -> Iterator[HostFilter]:
    for name, hosts, only, soft, by_others in subject.needs.host_rules:
        named, force = trees_of(cloud.index, hosts), Force.PREFERENCE if soft else Force.RULE
        if_alone = np.ones_like(named) if by_others else None
        yield HostFilter(name, named if only else ~named, force, if_alone=if_alone)
