"""`same_aggregate`: all members in one of some aggregates, such as a rack."""

from placement.engine.place.affinities.different_aggregates import DifferentAggregates


class SameAggregate(DifferentAggregates):
    together = True
