"""The examples of names for aggregates, and of plans."""

from tests.tools.api_ref.recorder import Recorder, uuid_of

_RACK = f"/ext/aggregates/{uuid_of('rack1')}"


def tell(show: Recorder) -> None:
    show(f"PUT {_RACK}", {"name": "rack1", "kind": "rack"})
    show("GET /ext/aggregates?kind=rack")
    show(f"DELETE {_RACK}")
