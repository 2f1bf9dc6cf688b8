"""Running an apply.

It is first worked out on a snapshot, with no locks, which is all that an apply that changes
nothing ever does. Then only the trees that have to change are locked, and those are worked out
again: the snapshot says what to lock, and never what to write to a provider that exists.
"""

import time
from collections.abc import Callable, Collection, Mapping

from placement.errors import ConcurrentUpdate, Conflict
from placement.model.consumer import Consumer
from placement.model.declaration import NOTHING, Declaration
from placement.model.limits import Limits
from placement.services.apply import surveying
from placement.services.apply.naming import Naming
from placement.services.apply.surveying import Consequences, Survey
from placement.store.claims import reshaping
from placement.store.db.database import Database
from placement.store.db.transaction import LostRace, Transaction
from placement.store.resources import aggregates, inventories, providers, reshaper, traits, trees
from placement.store.resources.vocabulary import CLASSES, TRAITS
from placement.store.usage import consumers
from placement.text.mistakes import Mistakes

_MOST_SURVEYS = 10
# How long a write keeps to the order of locks by starting again, in attempts and in seconds.
_ORDERLY_ATTEMPTS, _ORDERLY_SECONDS = 2, 2.0


class _Outdated(Exception):
    """Names no longer mean the providers or aggregates that they did in the survey."""


def apply(
    database: Database,
    declaration: Declaration,
    mistakes: Mistakes,
    limits: Limits,
    *,
    dry_run: bool,
    authorize_moves: Callable[[], None],
    authorize_naming: Callable[[Naming], None],
) -> Survey:
    """Returns the survey, with the outcome of the write in place of its own.

    `mistakes` are those found in reading the declaration. They are refused with any others.
    """
    run = database.dry_run if dry_run else database.write
    for _ in range(_MOST_SURVEYS):
        survey = database.read(surveying.survey, declaration, mistakes, limits)
        if not survey.changes_anything:
            return survey
        authorize_naming(survey.naming)
        try:
            return survey._replace(outcome=run(_Write(survey, limits, authorize_moves)))
        except _Outdated:
            pass
        except trees.Taken as taken:
            if taken.owner in survey.outcome.plan.states:
                raise
    raise ConcurrentUpdate("Others keep creating, renaming or moving these providers. Try again.")


class _Write:
    """The store function. It counts its attempts, and is otherwise safe to rerun."""

    def __init__(self, survey: Survey, limits: Limits, authorize: Callable[[], None]) -> None:
        self._survey, self._limits, self._authorize_moves = survey, limits, authorize
        self._attempts, self._orderly_until = 0, time.monotonic() + _ORDERLY_SECONDS
        plan = survey.outcome.plan
        involved = {*plan.changed, *(plan.parents[uuid] for uuid in plan.changed)}
        involved.update(
            uuid
            for uuid, desired in survey.desired_states.items()
            if desired.generation is not None
        )
        involved.update(pin.provider for pin in survey.pins)
        # The trees that they are in now, and those that they will be in.
        ends = {plan.roots[uuid] for uuid in involved if uuid in plan.roots}
        self._roots = {
            state.provider.root_uuid
            for uuid, state in plan.states.items()
            if uuid in involved or plan.roots[uuid] in ends
        }
        self._seen = {
            uuid: state.provider
            for uuid, state in plan.states.items()
            if state.provider.root_uuid in self._roots
        }
        self._desired = {
            uuid: desired
            for uuid, desired in survey.desired_states.items()
            if uuid in self._seen or uuid not in plan.states
        }

    def __call__(self, tx: Transaction) -> Consequences:
        self._attempts += 1
        locked = self._lock_likely_movers(tx)
        members = self._lock_trees(tx, {uuid for c in locked.values() for uuid in c.allocations})
        outcome, pins = self._survey.outcome, self._survey.pins
        if outcome.plan.states:  # Otherwise all is new, and follows from the declaration alone.
            plan = surveying.change_set(tx, members, self._desired, pins, Mistakes())
            outcome = surveying.work_out(tx, plan, pins, self._limits)
        if outcome.moves:
            self._authorize_moves()
        if late := {move.allocation.consumer for move in outcome.moves} - locked.keys():
            if self._attempts <= _ORDERLY_ATTEMPTS and time.monotonic() < self._orderly_until:
                raise LostRace
            # Under a stream of claims there is always a latecomer. Locking it out of order
            # risks a deadlock, which the database breaks, but giving way again risks starving.
            locked |= consumers.lock(tx, late)
        self._name_aggregates(tx)
        return _store(tx, outcome, locked, self._limits.max_tree_depth)

    def _name_aggregates(self, tx: Transaction) -> None:
        naming = self._survey.naming
        if naming.uses_names and not naming.still_holds(aggregates.names(tx)):
            raise _Outdated
        if naming.changed:
            try:
                aggregates.put_names(tx, naming.changed)
            except Conflict:
                if naming.still_holds(aggregates.names(tx)):
                    raise
                raise _Outdated from None

    def _lock_likely_movers(self, tx: Transaction) -> dict[str, Consumer]:
        expected = [move.allocation for move in self._survey.outcome.moves]
        sources = {(allocation.provider, allocation.resource_class) for allocation in expected}
        held = reshaper.held_from(tx, {self._seen[uuid] for uuid, _ in sources})
        return consumers.lock(
            tx, {a.consumer for a in held if (a.provider, a.resource_class) in sources}
        )

    def _lock_trees(self, tx: Transaction, more: Collection[str]) -> set[str]:
        """Workers are told to reload none of them here, but only those that do change."""
        locked = providers.lock_all(tx, {*self._seen, *more}, for_usage_only=True)
        for uuid, seen in self._seen.items():
            now = locked.get(uuid)
            if not now or (now.name, now.root_uuid) != (seen.name, seen.root_uuid):
                raise _Outdated
        # With the roots locked no more can join, though some may have since the survey.
        members = trees.members(tx, self._roots)
        if members & (self._desired.keys() - self._seen.keys()):
            raise _Outdated
        return set(providers.lock_all(tx, members, for_usage_only=True))


def _store(
    tx: Transaction, outcome: Consequences, locked: Mapping[str, Consumer], max_depth: int
) -> Consequences:
    plan = outcome.plan
    after = {uuid: plan.after[uuid] for uuid in plan.changed if uuid in plan.after}
    pairs = [(plan.before.get(uuid, NOTHING), new) for uuid, new in after.items()]
    leaving = dict.fromkeys(uuid for uuid in plan.changed if uuid not in after)
    stocked = {
        new.uuid: {n: i for n, i in new.inventories.items() if old.inventories.get(n) != i}
        for old, new in pairs
        if old.inventories != new.inventories
    }
    marked = {new.uuid: new.traits for old, new in pairs if old.traits != new.traits}
    grouped = {new.uuid: new.aggregates for old, new in pairs if old.aggregates != new.aggregates}
    bumped = {*stocked, *marked, *grouped}
    bumped.update(
        uuid for move in outcome.moves for uuid in (move.allocation.provider, move.target)
    )

    new_classes = CLASSES.ensure(tx, sorted(set[str]().union(*stocked.values())))
    new_traits = TRAITS.ensure(tx, sorted(set[str]().union(*marked.values())))
    trees.arrange(
        tx,
        max_depth,
        new=[trees.Place(*new[:3]) for old, new in pairs if old is NOTHING],
        changed=[trees.Place(*n[:3]) for o, n in pairs if o is not NOTHING and o[:3] != n[:3]],
        leaving=leaving,
        bumped=bumped,
    )
    inventories.put(tx, stocked)
    traits.put(tx, marked)
    aggregates.put(tx, grouped)
    before = {uuid: plan.before[uuid].inventories for uuid in plan.changed if uuid in plan.before}
    final = {uuid: plan.after.get(uuid, NOTHING).inventories for uuid in plan.changed}
    with reshaping.carrying(tx, before, final, plan.roots) as stuck:
        reshaper.move(tx, outcome.moves, locked)
    short = {span.provider for span in stuck}
    warnings = [w for w in outcome.warnings if w.code != "broken_promise" or w.provider in short]
    inventories.keep_only(
        tx, {n.uuid: n.inventories for o, n in pairs if o.inventories.keys() - n.inventories.keys()}
    )
    trees.remove(tx, leaving)
    providers.bump_generations(tx, (bumped & plan.before.keys()) - leaving.keys())
    tx.changes.reload.update(bumped)
    return outcome._replace(new_classes=new_classes, new_traits=new_traits, warnings=warnings)
