"""`pack`: the fullest host that fits first."""

from placement.engine.place.strategies.base import ProviderOrder
from placement.engine.place.strategies.spread import Spread


class Pack(Spread):
    """It keeps to the first providers of a host, so that the others stay whole."""

    provider_order = ProviderOrder.FIRST
    _sign = -1
