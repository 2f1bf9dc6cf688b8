"""Connecting to Nova, and bringing what is stored here up to date with it."""

import contextlib
import itertools
import os
from collections.abc import Collection, Iterable, Iterator, Mapping

import click

from placement.cli.display import Failure
from placement.client import Client, Json, Refusal
from placement.errors import listed
from placement.model.names import canonical_uuid
from placement.model.rules import MOST_CONSUMERS_GIVEN
from placement.nova.compute import Compute, NovaError
from placement.nova.facts import KINDS, MOST_FACTS_GIVEN, SETTINGS_KEY, Settings, fields_of
from placement.nova.sync import (
    SOURCE,
    FactSurvey,
    FlavorChanges,
    aggregate_changes,
    as_texts,
    flavor_changes,
)
from placement.text.spelling import printable

# So many UUIDs fit in a URL.
_KEYS_IN_A_QUERY = 80
# Beyond so many hosts, Nova's whole lists are quicker than some calls for each.
_MOST_HOSTS_SINGLY = 100


@contextlib.contextmanager
def asking_nova() -> Iterator[Compute]:
    """Nova, with the command's own credentials. An error of Nova's ends the command."""
    cloud = click.get_current_context().params.get("os_cloud")
    if not (cloud or os.environ.get("OS_AUTH_URL")):
        raise Failure("To ask Nova, give --os-cloud, or set the OS_* variables of an openrc file.")
    try:
        with contextlib.closing(Compute(cloud)) as compute:
            yield compute
    except NovaError as error:
        raise Failure(printable(str(error))) from None


def sync(
    client: Client,
    compute: Compute,
    *,
    dry_run: bool = False,
    settings: Settings | None = None,
    cells: Mapping[str, str] | None = None,
) -> Json:
    """Returns what has changed. Settings and cells that are not given stay as they were."""
    # Ours are read first, so that what a rival sync stores meanwhile is not put back.
    survey = FactSurvey(compute, {kind: _stored(client, kind) for kind in KINDS})
    survey.found["settings"] = (
        {SETTINGS_KEY: fields_of(settings)} if settings else survey.stored["settings"]
    )
    survey.found["cells"] = (
        {host: {"cell": cell} for host, cell in cells.items()} if cells else survey.stored["cells"]
    )
    novas_aggregates, novas_flavors = compute.aggregates(), list(compute.flavors())
    survey.add_aggregates(novas_aggregates)
    survey.add_flavors(novas_flavors)
    survey.add_hosts()
    skipped = _hosts_without_cells(survey, is_new=bool(cells))
    survey.add_servers(compute.servers())
    survey.add_attachments()
    survey.add_groups(compute.server_groups())
    survey.add_resizes(compute.migrations(migration_type="resize"))
    survey.keep_referenced()
    facts = survey.changes(is_whole=True)
    aggregates = aggregate_changes(
        novas_aggregates, ours := list(client.aggregates()), survey.stored["aggregates"]
    )
    flavors = flavor_changes(novas_flavors, client.flavors())
    rules = dict(survey.rule_changes(client.consumers()))
    skipped |= {f"flavor {name}": why for name, why in flavors.skipped.items()}
    if not dry_run:
        for uuid, name, kind in aggregates:
            if name:
                client.name_aggregate(uuid, name, kind=kind)
            else:
                client.forget_aggregate(uuid)
        skipped |= _save_flavors(client, flavors)
        skipped |= _set_rules(client, rules)
        # They go last, since the next sync tells from them what this one had to do.
        _store(client, facts, ends_sync=True)
    gone = {each.uuid for each in aggregates} - {each.uuid for each in aggregates if each.name}
    return {
        "dry_run": dry_run,
        "aggregates": [each._asdict() for each in aggregates if each.name],
        "forgotten_aggregates": sorted(each["name"] for each in ours if each["uuid"] in gone),
        "saved_flavors": sorted(flavors.saved),
        "deleted_flavors": flavors.deleted,
        "consumers": len(rules),
        "facts": {kind: len(changed) for kind, changed in facts.items()},
        "skipped": skipped,
    }


def sync_hosts(client: Client, compute: Compute, hosts: Collection[str]) -> None:
    """Only these compute services, and the servers that are on them now."""
    known = _stored(client, "hosts")
    mine = {uuid: host for uuid, host in known.items() if host["service"] in hosts}
    if len(hosts) > _MOST_HOSTS_SINGLY or set(hosts) - {each["service"] for each in mine.values()}:
        sync(client, compute)
        return
    servers = [server for host in hosts for server in compute.servers(host=host)]
    old = _stored(client, "servers", [server["id"] for server in servers])
    images = _stored(client, "images", {server["image"] for server in old.values()})
    survey = FactSurvey(compute, {"hosts": mine, "servers": old, "images": images})
    survey.found["hosts"] = dict(mine)
    survey.update_services({s["host"]: s for host in hosts for s in compute.services(host=host)})
    survey.add_servers(servers)
    survey.add_attachments()
    # A server never changes its group, so the groups are read only for a new one.
    if new := survey.found["servers"].keys() - old.keys():
        survey.add_groups(compute.server_groups())
    for uuid in survey.found["servers"].keys() & old.keys():
        kept = {key: old[uuid][key] for key in ("group", "resize_undone") if key in old[uuid]}
        survey.found["servers"][uuid] = kept | survey.found["servers"][uuid]
    facts = survey.changes(is_whole=False)
    consumers = (each for uuid in new for each in client.consumers(consumer=uuid))
    _set_rules(client, dict(survey.rule_changes(consumers)))
    _store(client, facts, ends_sync=False)


def facts_around(client: Client, compute: Compute, server: Json) -> Json:
    """What is new in Nova of the hosts, of this server and of those that its place depends on."""
    survey = FactSurvey(compute, {kind: _stored(client, kind) for kind in ("hosts", "aggregates")})
    survey.add_aggregates(compute.aggregates())
    survey.add_hosts()
    groups = [g for g in compute.server_groups() if server["id"] in g["members"]]
    hints = server.get("scheduler_hints") or {}
    others = {uuid for group in groups for uuid in group["members"]}
    others.update(*(as_texts(hints.get(key) or []) for key in ("same_host", "different_host")))
    uuids = {uuid for uuid in others if canonical_uuid(uuid)} - {server["id"]}
    survey.stored["servers"] = old = _stored(client, "servers", [server["id"]])
    survey.stored["images"] = _stored(client, "images", [each["image"] for each in old.values()])
    survey.add_servers([server, *filter(None, map(compute.server, sorted(uuids)))])
    survey.add_attachments()
    survey.add_groups(groups)
    survey.add_resizes(compute.migrations(instance_uuid=server["id"]))
    return survey.changes(is_whole=False)


def _stored(client: Client, kind: str, keys: Iterable[str] | None = None) -> dict[str, Json]:
    if keys is None:
        return {each["key"]: each["fact"] for each in client.facts(kind)}
    found: dict[str, Json] = {}
    remaining = iter(keys)
    while some := list(itertools.islice(remaining, _KEYS_IN_A_QUERY)):
        found |= {each["key"]: each["fact"] for each in client.facts(kind, keys=some)}
    return found


def _store(
    client: Client, facts: Mapping[str, Mapping[str, Json | None]], *, ends_sync: bool
) -> None:
    """In one write if they are few. Otherwise nothing goes before the last that names it has."""
    every = [(kind, key, fact) for kind, each in facts.items() for key, fact in each.items()]
    every.sort(key=lambda item: item[2] is None)
    for start in range(0, len(every) or ends_sync, MOST_FACTS_GIVEN):
        batch: dict[str, Json] = {}
        for kind, key, fact in every[start : start + MOST_FACTS_GIVEN]:
            batch.setdefault(kind, {})[key] = fact
        client.update_facts(batch, ends_sync=ends_sync and start + MOST_FACTS_GIVEN >= len(every))


def _hosts_without_cells(survey: FactSurvey, *, is_new: bool) -> dict[str, str]:
    services = {host["service"] for host in survey.found["hosts"].values()}
    cells = survey.found["cells"]
    if not (cells and (missing := sorted(services - cells.keys()))):
        return {}
    if is_new and len(missing) == len(services):
        raise Failure(f"The list of cells has none of Nova's hosts, such as {missing[0]}.")
    return {
        f"cells of {listed(missing)}": "The list of cells lacks these hosts, so no move goes "
        "between them and the others. Give --cells again."
    }


def _save_flavors(client: Client, flavors: FlavorChanges) -> dict[str, str]:
    """Those that are refused are taken out of `flavors`, and returned with the reason."""
    refused = {}
    for name, flavor in list(flavors.saved.items()):
        try:
            client.save_flavor(name, flavor=flavor, source=SOURCE)
        except Refusal as refusal:
            if refusal.status != 400:
                raise
            refused[f"flavor {name}"] = refusal.message
            del flavors.saved[name]
    for name in flavors.deleted:
        client.delete_flavor(name)
    return refused


def _set_rules(client: Client, rules: dict[str, Json]) -> dict[str, str]:
    """Queries that are refused are taken out of `rules`, and returned with the reason.

    A flavor may have named a trait that has been deleted since, which must not stop the rest.
    """
    refused, first = {}, {change.get("query"): uuid for uuid, change in rules.items()}
    for query, uuid in first.items():
        try:
            if query:
                client.set_rules({uuid: {"query": query}}, ignore_missing=True)
        except Refusal as refusal:
            if refusal.status != 400:
                raise
            refused[query] = refusal.message
    for uuid, change in list(rules.items()):
        if change.get("query") in refused:
            del change["query"]
            if not change:
                del rules[uuid]
    remaining = iter(rules.items())
    while batch := dict(itertools.islice(remaining, MOST_CONSUMERS_GIVEN)):
        client.set_rules(batch, ignore_missing=True)
    return {f"query {query}": why for query, why in refused.items()}
