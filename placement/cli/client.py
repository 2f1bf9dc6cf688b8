"""The former home of these names, until the last module has stopped importing them from here."""

from placement.cli.failure import Failure
from placement.client import Client

__all__ = ["Client", "Failure"]
