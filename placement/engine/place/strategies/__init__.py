"""A strategy scores hosts. To add one, write a `Scorer` and list it here."""

from placement.engine.place.strategies.base import Scorer
from placement.engine.place.strategies.least_waste import LeastWaste
from placement.engine.place.strategies.spread import Pack, Spread
from placement.model.claim import Strategy

SCORERS: dict[Strategy, type[Scorer]] = {
    Strategy.SPREAD: Spread,
    Strategy.PACK: Pack,
    Strategy.LEAST_WASTE: LeastWaste,
}
