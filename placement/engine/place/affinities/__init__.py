"""An affinity filters hosts by where the rest of a group is.

To add one, write a file with an `AffinityFilter` and list it here.
"""

from placement.engine.place.affinities.base import AffinityFilter
from placement.engine.place.affinities.different_aggregates import DifferentAggregates
from placement.engine.place.affinities.different_hosts import DifferentHosts
from placement.engine.place.affinities.same_host import SameHost

FILTERS: dict[str, type[AffinityFilter]] = {
    "same_host": SameHost,
    "different_hosts": DifferentHosts,
    "different_aggregates": DifferentAggregates,
}
