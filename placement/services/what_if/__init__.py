"""The cloud as it would be after an apply, the moves that it forces, and some more work."""

from placement.services.what_if.change import Effects, WhatIf
from placement.services.what_if.cloud import Cloud
from placement.services.what_if.reading import imagining

__all__ = ["Cloud", "Effects", "WhatIf", "imagining"]
