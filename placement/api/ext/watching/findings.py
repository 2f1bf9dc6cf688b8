"""Putting an audit's violations into words, each with a remedy that harms nothing else."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from placement.api.ext.common import shown_provider
from placement.api.ext.usage.consumers import shown_consumer
from placement.api.microversions import LATEST, Version
from placement.errors import clipped
from placement.model.audit import AuditRequest, Difference, FindingKind, Fix, Violation, rewriting
from placement.model.consumer import Consumer, ConsumerWrite
from placement.model.names import SHARING_TRAIT
from placement.services.audit import Report
from placement.text.units import shown_duration


class _Words(NamedTuple):
    message: str
    remedy: str
    fixes: Sequence[dict[str, object]] = ()


class Findings:
    def __init__(self, audit_request: AuditRequest, report: Report) -> None:
        self._request, self._report = audit_request, report
        self._consumers = {consumer.uuid: consumer for consumer in report.listing.consumers}
        self._wording = {
            FindingKind.OVER_COMMITTED: self._over_committed,
            FindingKind.UNREACHABLE_POOL: self._unreachable_pool,
            FindingKind.SEVERAL_HOSTS: self._several_hosts,
            FindingKind.OLD_MIGRATION: self._old_migration,
            FindingKind.UNFINISHED_MOVE: self._unfinished_move,
            FindingKind.ABOVE_MAX_UNIT: self._off_unit,
            FindingKind.OFF_UNIT: self._off_unit,
            FindingKind.AGAINST_QUERY: self._against_rules,
            FindingKind.AGAINST_GROUP: self._against_rules,
            FindingKind.AGAINST_RULE: self._against_rules,
            FindingKind.OUTGROWN_LIMIT: self._outgrown_limit,
            FindingKind.HOST_DOWN: self._host_down,
            FindingKind.BROKEN_PROMISE: self._broken_promise,
            FindingKind.STALE_SYNC: self._stale_sync,
        }

    def shown(self, violation: Violation) -> dict[str, object]:
        state = self._report.providers.get(violation.provider)
        consumer = self._consumers.get(violation.consumer)
        difference = self._report.differences.get(violation)
        words = (
            self._differing(difference) if difference else self._wording[violation.kind](violation)
        )
        if name := self._report.server_names.get(uuid := violation.consumer):
            message = words.message.replace(f"Consumer {uuid}", f"Server {uuid}")
            words = words._replace(message=message.replace(uuid, f"{name} ({uuid})", 1))
        return {
            "code": violation.kind.code,
            "name": name,
            **words._asdict(),
            "subject": violation.consumer or None,
            "claim": violation.claim or None,
            "provider": state and shown_provider(state.provider),
            "resource_class": violation.resource_class or None,
            "consumer": consumer and shown_consumer(consumer, self._report.listing),
        }

    def _differing(self, difference: Difference) -> _Words:
        consumer = self._consumers.get(difference.violation.consumer)
        if consumer and (remedy := self._left_to_its_claim(consumer)):
            return _Words(difference.message, remedy)
        fixes: Sequence[dict[str, object]] = [_request(difference.fix)] if difference.fix else []
        if not fixes and difference.violation.kind is FindingKind.SEVERAL_HOSTS:
            # A person may still choose a part to drop, as without the lists.
            fixes = self._several_hosts(difference.violation).fixes
        return _Words(difference.message, difference.remedy, fixes)

    def _left_to_its_claim(self, consumer: Consumer) -> str | None:
        if consumer.move_uuid:
            return f"Confirm or revert its move, the claim {consumer.move_uuid}."
        if consumer.claim_uuid not in self._report.pending_claims:
            return None
        if consumer.ends_at:
            return f"Release its claim, {consumer.claim_uuid}, or wait for that to end."
        return f"Confirm or release its claim, {consumer.claim_uuid}."

    def _over_committed(self, violation: Violation) -> _Words:
        state, name = self._report.providers[violation.provider], violation.resource_class
        used, capacity = state.used[name], state.inventories[name].capacity
        return _Words(
            f"{state.provider.name} has {used} {name} in use, and a capacity of {capacity}.",
            f"Move {used - capacity} {name} elsewhere, or restore the inventory's total, reserved "
            "or allocation_ratio. Until then it grants nothing more.",
        )

    def _unreachable_pool(self, violation: Violation) -> _Words:
        state = self._report.providers[violation.provider]
        cause = (
            "no host is in any of its aggregates" if state.aggregates else "it is in no aggregate"
        )
        return _Words(
            f"{state.provider.name} shares {', '.join(state.inventories)}, but {cause}.",
            "Put it in an aggregate with the hosts that use it, as `shares_with` does in apply.",
        )

    def _outgrown_limit(self, _: Violation) -> _Words:
        assert self._report.outgrown
        limit, is_assumed, needed, is_varied = self._report.outgrown
        subject = "Nova's searches by default have" if is_assumed else "The latest searches have"
        raise_it = "in Nova, [scheduler] max_placement_results."
        if is_varied:
            return _Words(
                f"{subject} a limit of {limit:,}, and it takes {needed:,} to show the emptiest and "
                "the fullest host of each sort. A scheduler's filters may miss a host that fits.",
                "Give aggregates that only say where hosts stand a kind such as rack. Or raise the "
                f"limit: {raise_it}",
            )
        return _Words(
            f"{subject} a limit of {limit:,}, and more hosts than that fit. A scheduler is shown "
            "only the oldest, so the others stay empty until those are full.",
            f"Remove [placement] candidate_order = oldest. Or raise the limit: {raise_it}",
        )

    def _host_down(self, violation: Violation) -> _Words:
        name = self._report.providers[violation.provider].provider.name
        return _Words(
            f"{name} was down at the last sync with Nova, so nothing is placed on it.",
            "Bring it back, and sync again. Or fence it, force its service down in Nova, and run "
            f"`placement drain {shlex.quote(name)} --evacuate --nova`.",
        )

    def _broken_promise(self, violation: Violation) -> _Words:
        name, short = (
            self._report.providers[violation.provider].provider.name,
            violation.resource_class,
        )
        cause = f"no longer has enough {short} for it" if short else "is disabled or down"
        return _Words(
            f"Claim {violation.claim} is promised room on {name}, which {cause}.",
            f"Restore the provider. Or move a booking's members, which `placement claim show "
            f"{violation.claim}` lists, with `claim create --move MEMBER`. Or release it.",
        )

    def _stale_sync(self, _: Violation) -> _Words:
        return _Words(
            f"The last sync with Nova was {shown_duration(self._report.sync_age or 0)} ago, so "
            "advice may count on hosts that are down, and on servers as they no longer are.",
            "Keep `placement nova sync --every 10m` running. If there is no Nova any more, run "
            "`placement nova forget`.",
        )

    def _several_hosts(self, violation: Violation) -> _Words:
        consumer, sources = self._consumers[violation.consumer], self._report.listing.sources
        parts: dict[tuple[str, str], set[str]] = {}
        for source in sorted(sources[uuid] for uuid in consumer.allocations):
            if SHARING_TRAIT not in self._report.providers[source.uuid].traits:
                parts.setdefault((source.root_uuid, source.root_name), set()).add(source.uuid)
        fixes = []
        for (root, name), part in parts.items():
            if self._request.root_uuid in (None, root):
                kept = {
                    uuid: held for uuid, held in consumer.allocations.items() if uuid not in part
                }
                description = f"Drop only what {consumer.uuid} holds on {name}."
                fix = _request(Fix(description, (rewriting(consumer, kept),)), recommended=False)
                fixes.append(fix | {"host": {"uuid": root, "name": name}})
        return _Words(
            f"Consumer {consumer.uuid} holds resources on {' and '.join(n for _, n in parts)}.",
            "If it was evacuated, drop only its part on the host that it left. Deleting the "
            "consumer would also free what it uses where it runs.",
            fixes,
        )

    def _old_migration(self, violation: Violation) -> _Words:
        consumer = self._consumers[violation.consumer]
        return _Words(
            f"Migration {consumer.uuid} has {self._holding(consumer)}.",
            "Confirm or revert it in Nova. Free it only if Nova has no such migration under way.",
        )

    def _unfinished_move(self, violation: Violation) -> _Words:
        return _Words(
            f"Claim {violation.claim} has been moving for over "
            f"{shown_duration(self._request.min_age)}, and holds both ends.",
            "Confirm the claim if its consumers have moved, or delete it to restore the source.",
        )

    def _off_unit(self, violation: Violation) -> _Words:
        state, name = self._report.providers[violation.provider], violation.resource_class
        amount = self._consumers[violation.consumer].allocations[violation.provider][name]
        return _Words(
            f"Consumer {violation.consumer} holds {name} on {state.provider.name} that would now "
            f"be refused: {state.inventories[name].unit_flaw(amount)}.",
            "The standard API cannot rewrite or migrate it like this. "
            + (
                "Restore the limit, at least until Nova has moved or resized it."
                if self._may_be_novas(violation.consumer)
                else "Restore the limit, or move it through /ext/claims, which takes nothing new "
                "from this provider."
            ),
        )

    def _against_rules(self, violation: Violation) -> _Words:
        uuid, page = violation.consumer, self._report.listing
        if not (consumer := self._consumers.get(uuid)) or not (
            rules := self._report.rules.get(uuid)
        ):
            return _Words(f"Consumer {uuid} changed during the audit.", "Audit again.")
        hosts = " and ".join(
            sorted({page.sources[each].root_name for each in consumer.allocations})
        )
        query = self._report.aggregate_names.label_text(rules.query or "")
        broken = f"does not meet its query, {clipped(query)}"
        if violation.kind is FindingKind.AGAINST_GROUP and rules.group:
            broken = f"breaks the {rules.group.affinity} rule of its group, {rules.group.name}"
        if violation.kind is FindingKind.AGAINST_RULE:
            broken = f"is ruled out by {' and '.join(self._report.broken_rules[uuid])}"
        return _Words(f"Consumer {uuid} is on {hosts}, which {broken}.", self._how_to_move(uuid))

    def _how_to_move(self, uuid: str) -> str:
        """A claim moves only the allocation, which would book Nova's server on the wrong host."""
        if uuid in self._report.server_names:
            return (
                "Have Nova move it, with `placement rebalance --mend-only --nova`. If the rule has "
                "changed in Nova, sync again."
            )
        move = f"Move it, as with `placement claim create --move {uuid}`, which obeys its rules."
        if self._may_be_novas(uuid):
            move = "`placement rebalance --mend-only` plans its move. If Nova runs it, add --nova."
        return f"{move} If the rule no longer holds, change it with `placement rules`."

    def _may_be_novas(self, uuid: str) -> bool:
        consumer = self._consumers[uuid]
        return uuid in self._report.server_names or (
            consumer.consumer_type in (None, "INSTANCE") and not consumer.claim_uuid
        )

    def _holding(self, consumer: Consumer) -> str:
        listing = self._report.listing
        roots = sorted({listing.sources[uuid].root_name for uuid in consumer.allocations})
        age = shown_duration(listing.now - consumer.created_at)
        return f"held resources on {' and '.join(roots)} for {age}"


def _request(fix: Fix, *, recommended: bool = True) -> dict[str, object]:
    """A request that fails if a consumer has changed since the audit, or a provider is in use."""
    # Later versions would have us give a type to a consumer that has none.
    is_typed = all(write.consumer_type for write in fix.writes)
    version = LATEST if is_typed else Version(Version.CONSUMER_TYPES - 1)
    bodies = {write.uuid: _body(write, is_typed) for write in fix.writes}
    request: tuple[str, str, object] = "POST", "/allocations", bodies
    if fix.removed_provider:
        request = (
            "POST",
            "/ext/apply",
            {"providers": [{"uuid": fix.removed_provider, "absent": True}]},
        )
    elif len(bodies) == 1:
        ((uuid, body),) = bodies.items()
        request = "PUT", f"/allocations/{uuid}", body
    return {
        "description": fix.description,
        "recommended": recommended,
        **dict(zip(("method", "path", "body"), request, strict=True)),
        "microversion": version.text,
    }


def _body(write: ConsumerWrite, is_typed: bool) -> dict[str, object]:
    return {
        "allocations": {uuid: {"resources": held} for uuid, held in write.allocations.items()},
        "consumer_generation": write.generation,
        "project_id": write.project_id,
        "user_id": write.user_id,
        **({"consumer_type": write.consumer_type} if is_typed else {}),
    }
