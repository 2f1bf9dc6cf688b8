"""A move stays in its cell: the scheduler's, and any aggregate of that kind."""

from collections.abc import Iterator

from placement.engine.index.areas import hosts_sharing, numbered_by
from placement.engine.rules.rule import HostFilter, Subject
from placement.engine.scenario import Scenario
from placement.model.aggregates import CELL


def same_cell(cloud: Scenario, subject: Subject) -> Iterator[HostFilter]:
    if origin := subject.origin:
        index = cloud.index
        allows = hosts_sharing(index, CELL, origin.cells)
        if index.facts.cells:
            cells, numbers = numbered_by(index, "cells", index.facts.cells)
            allows = allows & (numbers == cells.index(origin.cell))
        yield HostFilter("its cell", allows)
