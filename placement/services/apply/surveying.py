"""Working out what an apply would do. It reads one snapshot, and locks and writes nothing."""

import copy
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from placement.model.declaration import ApplyWarning, Declaration, Declared, Pin, Relocation
from placement.model.limits import Limits
from placement.services.apply import moves, resolve, selecting, warnings
from placement.services.apply.changes import ChangeSet
from placement.services.apply.expanding import expand
from placement.services.apply.naming import Naming
from placement.services.apply.resolve import Desired
from placement.store.db.transaction import Transaction
from placement.store.resources import provider_loading, providers, reshaper, trees
from placement.text.mistakes import Mistakes, Path


class Consequences(NamedTuple):
    plan: ChangeSet
    moves: Sequence[Relocation]
    warnings: Sequence[ApplyWarning]
    new_classes: Sequence[str] = ()
    new_traits: Sequence[str] = ()


class Survey(NamedTuple):
    desired_states: Mapping[str, Desired]
    pins: Sequence[Pin]
    naming: Naming
    selected: Mapping[str, str]
    """The names of the hosts that `select` entries mean, by UUID."""
    typos: Sequence[ApplyWarning]
    outcome: Consequences

    @property
    def changes_anything(self) -> bool:
        return bool(self.outcome.plan.changed or self.outcome.moves or self.naming.changed)


def survey(tx: Transaction, declaration: Declaration, known: Mistakes, limits: Limits) -> Survey:
    found = resolved(tx, declaration, known, limits)
    return found._replace(outcome=work_out(tx, found.outcome.plan, found.pins, limits))


def resolved(tx: Transaction, declaration: Declaration, known: Mistakes, limits: Limits) -> Survey:
    """What becomes of the providers, and not yet of their allocations."""
    mistakes, vocabulary = copy.deepcopy(known), provider_loading.names(tx)
    classes, traits = vocabulary.classes.values(), vocabulary.traits.values()
    all_traits = resolve.check_vocabulary(declaration, classes, traits, mistakes)
    naming = Naming(declaration.aggregates, vocabulary.aggregates, mistakes)
    selected = _selected(tx, declaration, naming, all_traits, mistakes, limits)
    entries = expand(tx, declaration.providers, selected, mistakes, limits.max_apply_size)
    desired, pins, plan = _planned(tx, entries, declaration.pins, (), naming, mistakes)
    names = set[str]().union(*selected.values())
    hosts = {uuid: plan.name(uuid) for uuid in desired if names and _is_among(plan, uuid, names)}
    outcome = Consequences(plan, (), ())
    return Survey(desired, pins, naming, hosts, warnings.typos(tx, plan, entries), outcome)


def change_set(
    tx: Transaction,
    members: Collection[str],
    desired: Mapping[str, Desired],
    pins: Sequence[Pin],
    mistakes: Mistakes,
) -> ChangeSet:
    """`members` are whole trees."""
    found = provider_loading.some(tx, members, provider_loading.names(tx))
    return ChangeSet(sorted(found, key=lambda state: state.provider.id), desired, pins, mistakes)


def work_out(tx: Transaction, plan: ChangeSet, pins: Sequence[Pin], limits: Limits) -> Consequences:
    """Add what becomes of the allocations."""
    wanted = moves.unsettled(plan, pins) | warnings.with_new_units(plan)
    held = reshaper.held_from(tx, (plan.states[uuid].provider for uuid in wanted))
    found = moves.find(plan, held, pins, limits.max_search_steps)
    return Consequences(plan, found, list(warnings.find(tx, plan, held, found, pins)))


def _selected(
    tx: Transaction,
    declaration: Declaration,
    naming: Naming,
    traits: Collection[str],
    mistakes: Mistakes,
    limits: Limits,
) -> dict[Path, list[str]]:
    selectors = selecting.selectors(declaration.providers, naming, mistakes)
    if not selectors:
        return {}
    candidates = set[str]().union(*(selector.candidates(tx) for selector in selectors))
    others = expand(tx, declaration.providers, {}, mistakes, limits.max_apply_size)
    *_, cloud = _planned(tx, others, (), candidates, naming, mistakes)
    return selecting.select(tx, selectors, cloud, traits, mistakes)


def _planned(
    tx: Transaction,
    entries: Sequence[Declared],
    pins: Sequence[Pin],
    more_roots: Collection[str],
    naming: Naming,
    mistakes: Mistakes,
) -> tuple[dict[str, Desired], list[Pin], ChangeSet]:
    names, uuids = resolve.mentioned(entries, pins)
    stored = {provider.uuid: provider for provider in providers.named(tx, names).values()}
    stored |= providers.find(tx, uuids - stored.keys())
    desired, pins = resolve.resolve(entries, pins, stored, naming, mistakes)
    members = trees.members(tx, {*more_roots, *(each.root_uuid for each in stored.values())})
    return desired, pins, change_set(tx, members, desired, pins, mistakes)


def _is_among(plan: ChangeSet, uuid: str, names: Collection[str]) -> bool:
    return (uuid in plan.after or uuid in plan.before) and plan.name(uuid) in names
