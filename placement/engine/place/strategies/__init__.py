"""A strategy scores hosts. To add one, write a file with a `Scorer` and list it here."""

from placement.engine.place.strategies.base import Scorer
from placement.engine.place.strategies.least_waste import LeastWaste
from placement.engine.place.strategies.pack import Pack
from placement.engine.place.strategies.spread import Spread
from placement.model.claim import Strategy

SCORERS: dict[Strategy, type[Scorer]] = {
    Strategy.SPREAD: Spread,
    Strategy.PACK: Pack,
    Strategy.LEAST_WASTE: LeastWaste,
}
