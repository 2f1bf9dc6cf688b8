"""The hosts that an apply's `select` entries mean.

They are judged as the other entries leave them, so that one file can declare hosts and select
among them, and a second apply selects alike. `engine.select_hosts` knows only the hosts that
exist, so its rule is repeated here, and a test holds the two together.
"""

import fnmatch
import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from placement.errors import Invalid, quoted
from placement.model.declaration import Declared, Outline
from placement.model.names import SHARING_TRAIT, canonical_uuid
from placement.model.queries.query import Condition
from placement.model.selection import Selection
from placement.services.apply.changes import ChangeSet
from placement.services.apply.naming import Naming
from placement.store.db.transaction import Transaction
from placement.store.resources import providers
from placement.text.mistakes import Mistakes, Path
from placement.text.spelling import suggestion

# Each is compared with every host.
MOST_SELECTIONS = 1000

# Looking for the nearest name compares it with every host's.
_MOST_ADVISED = 3
_WILDCARD = re.compile(r"[*?[]")


class _Tree(NamedTuple):
    root: Outline
    traits: frozenset[str]
    aggregates: frozenset[str]
    is_pool: bool


class Selector:
    def __init__(self, path: Path, selection: Selection, naming: Naming) -> None:
        self.path, self.selection = path, selection
        self.traits = selection.trait_condition()
        self.aggregates = selection.aggregate_condition(naming.after)

    def candidates(self, tx: Transaction) -> set[str]:
        """The stored trees that may match, by their roots."""
        hosts, clauses = self.selection.hosts, self.aggregates.clauses
        if not hosts:
            return set(providers.in_aggregates(tx, clauses[0]) if clauses else providers.names(tx))
        found = providers.named(tx, hosts) | providers.find(tx, _uuids(hosts))
        named = {provider.root_uuid for provider in found.values()}
        if patterns := "|".join(fnmatch.translate(h) for h in hosts if _WILDCARD.search(h)):
            matches = re.compile(patterns).match
            named.update(uuid for uuid, name in providers.names(tx).items() if matches(name))
        return named

    def admits(self, tree: _Tree) -> bool:
        return _holds(self.traits, tree.traits) and _holds(self.aggregates, tree.aggregates)


def selectors(entries: Sequence[Declared], naming: Naming, mistakes: Mistakes) -> list[Selector]:
    wanted = [(entry.path, entry.select) for entry in entries if entry.select]
    patterns = sum(bool(_WILDCARD.search(host)) for _, each in wanted for host in each.hosts)
    if max(len(wanted), patterns) > MOST_SELECTIONS:
        detail = f"One apply takes at most {MOST_SELECTIONS:,} selections, and as many patterns."
        raise Invalid(detail, "limit.exceeded")
    found = []
    for path, selection in wanted:
        try:
            found.append(Selector(path, selection, naming))
        except Invalid as error:
            mistakes.add((*path, "select"), error.detail)
    return found


def select(
    tx: Transaction,
    every: Iterable[Selector],
    cloud: ChangeSet,
    known_traits: Collection[str],
    mistakes: Mistakes,
) -> dict[Path, list[str]]:
    """`cloud` has each selector's candidates, with the other entries applied."""
    members = defaultdict(list)
    for uuid, provider in cloud.after.items():
        members[cloud.roots[uuid]].append(provider)
    trees = {root: _tree(cloud.after[root], tree) for root, tree in members.items()}
    called = {key: each for each in cloud.after.values() for key in (each.name, each.uuid)}
    hosts = {uuid: tree.root.name for uuid, tree in trees.items() if not tree.is_pool}

    def named(host: str, path: Path) -> list[str]:
        if provider := called.get(canonical_uuid(host) or host) or called.get(host):
            if provider.parent_uuid:
                root = quoted(cloud.name(cloud.roots[provider.uuid]))
                mistakes.add(path, f"{quoted(host)} is only a part of the host {root}.")
            return [cloud.roots[provider.uuid]]
        matches = re.compile(fnmatch.translate(host)).match
        if not (found := [uuid for uuid, name in hosts.items() if matches(name)]):
            hint = (
                suggestion(host, providers.names(tx).values())
                if len(mistakes) < _MOST_ADVISED
                else ""
            )
            what = "has the name or UUID, or matches the pattern,"
            mistakes.add(path, f"No host {what} {quoted(host)}.{hint}")
        return found

    selected = {}
    for selector in every:
        path, given = (*selector.path, "select"), selector.selection.hosts
        for trait in sorted(selector.traits.names.difference(known_traits)):
            hint = suggestion(trait, known_traits)
            mistakes.add((*path, "traits"), f"There is no trait {quoted(trait)}.{hint}")
        lists = (named(host, (*path, "hosts", place)) for place, host in enumerate(given))
        among = dict.fromkeys(itertools.chain.from_iterable(lists)) if given else hosts
        selected[selector.path] = [trees[u].root.name for u in among if selector.admits(trees[u])]
        if not selected[selector.path]:
            mistakes.add_unless_explained(path, f"No host matches {selector.selection}.")
    return selected


def _tree(root: Outline, members: Sequence[Outline]) -> _Tree:
    traits = frozenset[str]().union(*(provider.traits for provider in members))
    aggregates = frozenset[str]().union(*(provider.aggregates for provider in members))
    has_own = any(p.inventories and SHARING_TRAIT not in p.traits for p in members)
    return _Tree(root, traits, aggregates, is_pool=SHARING_TRAIT in traits and not has_own)


def _holds(condition: Condition, names: frozenset[str]) -> bool:
    return names.isdisjoint(condition.forbidden) and all(names & c for c in condition.clauses)


def _uuids(hosts: Iterable[str]) -> set[str]:
    return set(filter(None, map(canonical_uuid, hosts)))
