"""A host or pool that is down or disabled takes nothing new."""

from collections.abc import Iterator

from placement.engine.arrays import Mask
from placement.engine.index.areas import trees_of
from placement.engine.rules.rule import Force, HostFilter, Subject
from placement.engine.scenario import Scenario
from placement.model.explanation import Code
from placement.model.names import DISABLED_TRAIT


def takes_work(cloud: Scenario, subject: Subject) -> Iterator[HostFilter]:
    """Only a request that requires the trait may have a disabled one, as to test a repair."""
    index, forest = cloud.index, cloud.forest
    pools = forest.sharing.nonzero()[0]

    def closing(name: str, code: Code, trees: Mask, marked: Mask | bool = False) -> HostFilter:
        closed = pools[trees.take(forest.tree_of.take(pools)) | marked]
        return HostFilter(name, ~trees, Force.ALWAYS, code, closed)

    if index.facts.down:
        yield closing("being down", Code.DOWN, trees_of(index, index.facts.down))
    if DISABLED_TRAIT in subject.required_traits:
        return
    if index.facts.disabled:
        trees = trees_of(index, index.facts.disabled)
        yield closing("a disabled service", Code.SERVICE_DISABLED, trees)
    marked = (cloud.traits.having_any([DISABLED_TRAIT], rows) for rows in (forest.roots, pools))
    yield closing("being disabled", Code.DISABLED, *marked)
