"""A live move keeps its type of hypervisor, and goes to no older version."""

from collections.abc import Iterator

import numpy as np

from placement.engine.index.areas import numbered_by
from placement.engine.rules.rule import Force, HostFilter, Subject
from placement.engine.scenario import Scenario


def no_older_hypervisor(cloud: Scenario, subject: Subject) -> Iterator[HostFilter]:
    """A tree of which nothing is known, such as a pool, is not held against it."""
    if subject.origin and subject.origin.hypervisor:
        kind, version = subject.origin.hypervisor
        sorts, numbers = numbered_by(cloud.index, "hypervisors", cloud.index.facts.hypervisors)
        suits = [not sort or (sort[0] == kind and sort[1] >= version) for sort in sorts]
        yield HostFilter("its hypervisor's version", np.array(suits).take(numbers), Force.LIVE)
