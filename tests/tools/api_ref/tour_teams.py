"""The examples of consumers' rules, of quotas, and of finishing a move in parts."""

from tests.tools.api_ref.recorder import Recorder, uuid_of


def tell(show: Recorder) -> None:
    rules = {"group": {"name": "db", "affinity": "different_hosts"}, "pinned": True}
    show("POST /ext/consumers/rules", {"consumers": {uuid_of("database"): rules}})
