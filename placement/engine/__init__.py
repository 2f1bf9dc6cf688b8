"""Every decision that is made in memory. This module is the engine's whole contract.

Each function takes an `Index` and model records, changes nothing, does no I/O, and returns model
records or bytes. Rows, arrays and NumPy stay inside. Work is bounded by a `Budget`, which a
function makes from its `Limits` unless the caller has one for a longer request.
"""

from placement.engine.candidates.render import find_candidates
from placement.engine.candidates.search import limit_needed
from placement.engine.explain.explain import count_hosts, explain_query
from placement.engine.fit.count import count_fitting
from placement.engine.fit.headroom import count_headroom
from placement.engine.index.hosts import select_hosts
from placement.engine.index.index import Index
from placement.engine.place.attempts import place_additions
from placement.engine.place.claim import check_places, place_claim
from placement.engine.plans.consolidate import plan_consolidation
from placement.engine.plans.drain import plan_drain, plan_roll
from placement.engine.plans.make_room import plan_room
from placement.engine.plans.rebalance import plan_rebalance
from placement.engine.plans.survival import plan_survival
from placement.engine.promises.queue import QueuePlanner, QueueTurn
from placement.engine.promises.timeline import (
    Timeline,
    promised_away,
    with_every_promise,
    without_promises,
)
from placement.engine.reports.audit import (
    against_rules,
    closed_among,
    closed_to_all,
    find_violations,
    on_closed_hosts,
)
from placement.engine.reports.capacity import report_capacity, report_openings
from placement.engine.reports.hosts import (
    list_fullness,
    list_providers,
    list_trees,
    report_host_kinds,
    show_tree,
)
from placement.engine.rules import rules_of_leaving
from placement.engine.solver.filling import find_packing

__all__ = [
    "Index",
    "QueuePlanner",
    "QueueTurn",
    "Timeline",
    "against_rules",
    "check_places",
    "closed_among",
    "closed_to_all",
    "count_fitting",
    "count_headroom",
    "count_hosts",
    "explain_query",
    "find_candidates",
    "find_packing",
    "find_violations",
    "limit_needed",
    "list_fullness",
    "list_providers",
    "list_trees",
    "on_closed_hosts",
    "place_additions",
    "place_claim",
    "plan_consolidation",
    "plan_drain",
    "plan_rebalance",
    "plan_roll",
    "plan_room",
    "plan_survival",
    "promised_away",
    "report_capacity",
    "report_host_kinds",
    "report_openings",
    "rules_of_leaving",
    "select_hosts",
    "show_tree",
    "with_every_promise",
    "without_promises",
]
