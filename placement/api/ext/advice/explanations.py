"""An explanation as the API shows it."""

import math
import time
from collections.abc import Sequence
from typing import Any

from placement import engine
from placement.api import replies, wording
from placement.api.call import service
from placement.api.ext.common import ProviderName, shown_provider
from placement.api.fields import Array, Boolean, Integer, Object, Schema, Text
from placement.api.replies import Response
from placement.model import explanation
from placement.model.explanation import MOST_OBJECTIONS, Code, NoFit, Verdict
from placement.model.queries.query import Query
from placement.store.claims import promises
from placement.text.units import shown_time

_MAKE_ROOM = (
    "It would fit on an empty host. `placement make-room`, or POST /ext/make_room, with the same "
    "request finds the fewest moves after which it fits."
)
_HINT_CODES = (
    "only_disabled",
    "kept_off",
    "promised",
    "not_shared",
    "trait_on_root",
    "unknown_name",
    "ignored_extra_spec",
    "unknown_devices",
    "unknown_owner",
    "bare_metal",
    "reserved",
    "split_amount",
)


def unknown_field(doc: str) -> Array:
    """marshmallow has its own use for an attribute called `unknown`."""
    return Array(Text(), required=True, data_key="unknown", read="unknown", doc=doc)


class Marked(Schema):
    """Advice that may be too hopeful."""

    upper_bound = Boolean(required=True, doc="It rests on something that cannot be checked here.")
    unknowns = unknown_field("What that is, such as NUMA topology.")


class Dated(Schema):
    sync_age = Integer(
        required=True, allow_none=True, doc="Seconds since the last sync with Nova, if any."
    )


def marks(unknown: Sequence[str]) -> dict[str, object]:
    """The fields of `Marked`. A "no" needs none, since what is unknown can only rule out more."""
    return {"upper_bound": bool(unknown), "unknowns": unknown}


def sync_age(synced_at: float | None) -> int | None:
    return None if synced_at is None else max(0, int(time.time() - synced_at))


class _Reason(Schema):
    code = Text(choices=[code.value for code in Code], required=True)
    group = Text(required=True, doc="The suffix of the request group; empty for the unsuffixed.")
    subject = Text(required=True, doc="The class, traits, aggregates or groups in question.")
    message = Text(required=True, doc="Reads on from the number of hosts, or the host's name.")


class CountedReason(_Reason):
    hosts = Integer(required=True, doc="The hosts for which it is the first reason.")


class HostReason(_Reason):
    requested = Integer(doc="The amount that was asked for.")
    available = Integer(doc="The most that one provider has free.")
    limit = Integer(doc="The `min_unit`, `max_unit` or `step_size` that is in the way.")


class NearHost(ProviderName):
    reasons = Array(
        Object(HostReason), required=True, doc=f"All of them, up to about {MOST_OBJECTIONS}."
    )


class Suggestion(Schema):
    message = Text(required=True, doc="What to change.")
    query = Text(required=True, doc="The changed query, which does return candidates.")
    matching_hosts = Integer(required=True, doc="Those that it fits, among hosts that take work.")


class Hint(Schema):
    code = Text(choices=_HINT_CODES, required=True)
    subject = Text(required=True, doc="The class, trait or extra spec in question.")
    message = Text(required=True, doc="The likely mistake, and what mends it.")
    provider = Object(ProviderName)
    lacks = Array(Text(choices=["sharing_trait", "common_aggregate"]), doc="For `not_shared`.")
    until = Text(allow_none=True, doc="For `promised`: when the first host's promises end.")
    nearest = Text(allow_none=True, doc="For `unknown_name`: the real name most like it.")
    use = Text(
        allow_none=True, doc="The extra specs that would take effect, with spaces between them."
    )


class Explanation(Schema):
    query = Text(required=True, doc="The query that was explained; for a flavor, its translation.")
    verdict = Text(
        choices=[verdict.value for verdict in Verdict],
        required=True,
        doc="`not_now` means that it would fit were nothing allocated.",
    )
    hosts = Integer(required=True, doc="The hosts that were looked at.")
    matching_hosts = Integer(required=True, doc="Those that fit. `reasons` counts all the others.")
    enabled_hosts = Integer(
        required=True, doc="Of those that fit, the hosts that are not disabled or down."
    )
    summary = Text(required=True, doc="The counts, in one line.")
    reasons = Array(Object(CountedReason), required=True, doc="The commonest first.")
    nearest = Array(Object(NearHost), required=True, doc="The hosts that come closest to fitting.")
    suggestions = Array(
        Object(Suggestion), required=True, doc="Small changes that would fit, if it does not."
    )
    hints = Array(Object(Hint), required=True, doc="Likely mistakes in the request or the model.")
    next_step = Text(doc="If it lacks only room: how to find the moves that would make that.")


def shown_explanation(
    found: explanation.Explanation, text: str, hints: Sequence[Any] = ()
) -> dict[str, Any]:
    """`hints` are about the request itself, and ready for a reply."""
    lacks_room = found.verdict is Verdict.NOT_NOW and not found.is_kept_off
    return {
        "query": text,
        "verdict": found.verdict.value,
        **({"next_step": _MAKE_ROOM} if lacks_room else {}),
        **wording.shown_count(found.count),
        "enabled_hosts": found.open_hosts,
        "nearest": [
            {**shown_provider(root), "reasons": list(map(wording.shown_objection, objections))}
            for root, objections in found.nearest
        ],
        "suggestions": [
            {"message": wording.said_changes(changes), "query": query, "matching_hosts": hosts}
            for changes, query, hosts in found.suggestions
        ],
        "hints": [*hints, *map(wording.shown_hint, found.hints)],
    }


def hints_on_promises(index: engine.Index, query: Query) -> list[dict[str, Any]]:
    """Room that looks free, and is not. It does not say whose that is."""
    if not (hosts := engine.promised_away(index, query, service().limits)):
        return []
    ends = service().database.read(promises.last_ends, query.amounts)
    until = min(max(ends.get(uuid, 0) for uuid in providers) for providers in hosts)
    shown = shown_time(until) if 0 < until < math.inf else None
    who = "1 host has" if len(hosts) == 1 else f"{len(hosts):,} hosts have"
    message = (
        f"{who} enough free, but it is promised to a reservation, a booking or the queue"
        f"{f', until {shown}' if shown else ''}. A claim with a duration that ends before a "
        "booking starts may use its room."
    )
    subject = ",".join(name for name in query.amounts if index.has_promises([name]))
    return [{"code": "promised", "subject": subject, "message": message, "until": shown}]


def shown_no_fit(why: NoFit, hints: Sequence[Any] = ()) -> tuple[str, dict[str, Any] | None]:
    """In a sentence, and in full. Both count only the hosts that were open to the consumer."""
    if why.explanation is None:
        return "No host has room, and the search for the reasons reached its bound.", None
    shown = shown_explanation(why.explanation, why.request.text, hints)
    return f"{shown['summary']}." if shown["hosts"] else "No host is open to it.", shown


def searched(shown: object, truncated: bool) -> Response:
    """The reply to a search, which says so if it stopped at its bound."""
    response = replies.shown(shown)
    if truncated:
        response.headers["Placement-Truncated"] = "true"
    return response
