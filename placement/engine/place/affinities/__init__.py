"""An affinity filters hosts by where the rest of a group is.

To add one, write a file with an `AffinityFilter` and list it here.
"""

from placement.engine.place.affinities.base import AffinityFilter
from placement.engine.place.affinities.different_aggregates import DifferentAggregates
from placement.engine.place.affinities.different_hosts import DifferentHosts
from placement.engine.place.affinities.same_aggregate import SameAggregate
from placement.engine.place.affinities.same_host import SameHost
from placement.engine.scenario import Scenario
from placement.model.rules import Affinity, ConsumerGroup

FILTERS: dict[Affinity, type[AffinityFilter]] = {
    Affinity.SAME_HOST: SameHost,
    Affinity.DIFFERENT_HOSTS: DifferentHosts,
    Affinity.SAME_AGGREGATE: SameAggregate,
    Affinity.DIFFERENT_AGGREGATES: DifferentAggregates,
}


def filter_for(cloud: Scenario, group: ConsumerGroup) -> AffinityFilter | None:
    """None for a group whose members may lie anywhere."""
    if group.affinity not in FILTERS:
        return None
    of_kind = cloud.index.aggregate_names.of_kind(group.kind) if group.kind else ()
    return FILTERS[group.affinity](cloud, [*group.aggregates, *(each.uuid for each in of_kind)])
