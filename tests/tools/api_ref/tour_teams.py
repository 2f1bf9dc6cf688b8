"""The examples of consumers' rules, of quotas and tokens, and of finishing a move in parts."""

from tests.tools.api_ref.recorder import Recorder, uuid_of
from tests.tools.api_ref.tour_standard import OWNER


def tell(show: Recorder) -> None:
    rules = {"group": {"name": "db", "affinity": "different_hosts"}, "pinned": True}
    show("POST /ext/consumers/rules", {"consumers": {uuid_of("database"): rules}})
    quota = f"/ext/quotas/{OWNER['project_id']}"
    show(f"PUT {quota}", {"resources": {"VCPU": 64, "VGPU": 2}, "max_priority": 10})
    show(f"GET {quota}")
    show("GET /ext/quotas")
    show(f"DELETE {quota}")
    show("POST /ext/tokens", {"name": "bio-ci", "project_id": "bio", "roles": ["placement_team"]})
    show("GET /ext/tokens")
    show("DELETE /ext/tokens/bio-ci")
    web, move = uuid_of("web"), f"/ext/claims/{uuid_of('second move')}"
    show.cloud.put(move, {"members": [{"consumer": web, "migration": uuid_of("migration")}]})
    show(f"POST {move}/revert", {"members": [web]})
