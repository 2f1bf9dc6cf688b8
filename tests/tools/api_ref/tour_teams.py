"""The examples of consumers' rules, of quotas, and of finishing a move in parts."""

from tests.tools.api_ref.recorder import Recorder, uuid_of
from tests.tools.api_ref.tour_standard import OWNER


def tell(show: Recorder) -> None:
    rules = {"group": {"name": "db", "affinity": "different_hosts"}, "pinned": True}
    show("POST /ext/consumers/rules", {"consumers": {uuid_of("database"): rules}})
    quota = f"/ext/quotas/{OWNER['project_id']}"
    show(f"PUT {quota}", {"resources": {"VCPU": 64, "VGPU": 2}})
    show(f"GET {quota}")
    show("GET /ext/quotas")
    show(f"DELETE {quota}")
    web, move = uuid_of("web"), f"/ext/claims/{uuid_of('second move')}"
    show.cloud.put(move, {"members": [{"consumer": web, "migration": uuid_of("migration")}]})
    show(f"POST {move}/revert", {"members": [web]})
