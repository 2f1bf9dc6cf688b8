"""Compare a server's answers with the world that it holds. Each check raises `Wrong`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from random import Random
from typing import Any

from benchmarks.searches import Search
from benchmarks.worlds import Provider, Resources, World
from tests.support.cloud import Cloud

# What a compute node reads each time that it reports.
REPORT_PATHS = (
    "/resource_providers?in_tree={}",
    *(
        f"/resource_providers/{{}}/{part}"
        for part in ("inventories", "traits", "aggregates", "allocations")
    ),
)


class Wrong(AssertionError):
    """An answer was not the right one."""


def check_candidates(world: World, search: Search, answer: Any) -> tuple[set[Any], list[Provider]]:
    """Returns the candidates and their hosts."""
    candidates: set[Any] = set()
    hosts: Counter[Provider] = Counter()
    roots: set[Provider] = set()
    for request in answer["allocation_requests"]:
        taken = {
            world.providers[key]: part["resources"] for key, part in request["allocations"].items()
        }
        total: Resources = {}
        for provider, resources in taken.items():
            if not provider.fits(resources):
                raise Wrong(f"{provider.name} has no room for {resources}")
            total |= {name: total.get(name, 0) + amount for name, amount in resources.items()}
        if total != search.total:
            raise Wrong(f"a candidate adds up to {total}, not {search.total}")
        host = next(provider.root for provider, resources in taken.items() if "VCPU" in resources)
        if any(provider.root not in (host, host.pool) for provider in taken):
            raise Wrong(f"a candidate reaches outside {host.name}")
        hosts[host] += 1
        roots.update(provider.root for provider in taken)
        candidates.add(
            (
                frozenset((p.uuid, *item) for p, held in taken.items() for item in held.items()),
                frozenset((group, *sorted(keys)) for group, keys in request["mappings"].items()),
            )
        )
    expected = 0
    for host in world.hosts:
        expected += search.offers(host)
        if search.limit and expected >= search.limit:
            expected = search.limit
            break
    if not hosts.total() == len(candidates) == expected:
        raise Wrong(
            f"{hosts.total()} candidates, {len(candidates)} distinct, where {expected} are due"
        )
    for host, count in hosts.items():
        if count > search.offers(host):
            raise Wrong(f"{count} candidates on {host.name}, which offers {search.offers(host)}")
    _check_summaries(roots, dict(answer["provider_summaries"]))
    return candidates, list(hosts)


def _check_summaries(roots: set[Provider], summaries: dict[str, Any]) -> None:
    for provider in (member for root in roots for member in root.tree()):
        got = summaries.pop(provider.uuid, {"traits": []})
        usage = {
            name: {"capacity": have.capacity, "used": provider.used[name]}
            for name, have in provider.inventories.items()
        }
        due = {"resources": usage, "traits": sorted(provider.traits), **provider.lineage()}
        if got | {"traits": sorted(got["traits"])} != due:
            raise Wrong(f"the summary of {provider.name} is stale or wrong")
    if summaries:
        raise Wrong(f"{len(summaries)} summaries of providers outside the candidates' trees")


def check_report(world: World, provider: Provider, answers: Sequence[Any]) -> None:
    """The `answers` to `REPORT_PATHS` must describe `provider`."""
    tree, inventories, traits, aggregates, allocations = answers
    held = {key: value["resources"] for key, value in allocations["allocations"].items()}
    right = {
        "tree": {
            p["uuid"]: (p["name"], {key: p[key] for key in provider.lineage()})
            for p in tree["resource_providers"]
        }
        == {p.uuid: (p.name, p.lineage()) for p in provider.root.tree()},
        "inventories": inventories["inventories"]
        == {k: asdict(v) for k, v in provider.inventories.items()},
        "traits": sorted(traits["traits"]) == sorted(provider.traits),
        "aggregates": sorted(aggregates["aggregates"]) == sorted(provider.aggregates),
        "allocations": sum(map(Counter, held.values()), Counter()) == provider.used
        and all(
            key in world.consumers
            and world.consumers[key].allocations.get(provider.uuid) == resources
            for key, resources in held.items()
        ),
    }
    if wrong := [part for part, same in right.items() if not same]:
        raise Wrong(f"the {', '.join(wrong)} of {provider.name}: stale or wrong")


def check_usages(server: Cloud, providers: Iterable[Provider]) -> None:
    for provider in providers:
        usages = server.get(f"/resource_providers/{provider.uuid}/usages").json["usages"]
        if Counter(usages) != provider.used:
            raise Wrong(f"the usage of {provider.name} is not the sum of its claims")


def check_world(world: World, server: Cloud, sample: int = 20) -> None:
    """Every project's usage, and all that is known of a sample of the providers."""
    totals: dict[str, Counter[str]] = {project: Counter() for project in world.projects}
    for consumer in world.consumers.values():
        for resources in consumer.allocations.values():
            totals[consumer.project].update(resources)
    for project, total in totals.items():
        # From 1.38, the peer fails here on PostgreSQL.
        reply = server.get(f"/usages?project_id={project}&user_id={project}", version="1.37")
        if reply.json["usages"] != total:
            raise Wrong(f"the usage of project {project} is wrong")
    for provider in Random(0).choices(list(world.providers.values()), k=sample):
        answers = [server.get(path.format(provider.uuid)).json for path in REPORT_PATHS]
        check_report(world, provider, answers)
