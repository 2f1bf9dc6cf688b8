"""On small clouds, plans are as good as trying everything."""

from random import Random

import pytest

from tests.support import best_plans
from tests.support.sites import RACKS, ZONES, random_ask, random_site

SEEDS = [*range(6), *(pytest.param(seed, marks=pytest.mark.system) for seed in range(6, 36))]
pytestmark = pytest.mark.parametrize("seed", SEEDS)
MOST_MOVES_TRIED = 3


def small_site(cloud, rng, hosts, consumers):
    """It has no pools, since keeping a pool comes before being best."""
    site = random_site(rng, hosts, consumers, pools=False, together=False)
    site.load_into(cloud)
    return site


def test_a_drain_strands_no_more_than_it_must(sqlite_cloud, seed):
    rng = Random(seed)
    site = small_site(sqlite_cloud, rng, hosts=5, consumers=14)
    hosts = rng.sample(site.hosts, 2)
    movable = [vm for vm in site.residents(hosts) if not vm.pinned]

    plan = sqlite_cloud.post("/ext/drain", {"from": {"hosts": [h.name for h in hosts]}}).json

    assert len(plan["moves"]) == best_plans.most_placed(site, movable, hosts)


def test_survival_is_exact(sqlite_cloud, seed):
    site = small_site(sqlite_cloud, Random(seed), hosts=5, consumers=11)
    domains = {"host": {host.uuid: [host] for host in site.hosts}}
    for kind, aggregates in (("rack", RACKS), ("zone", ZONES)):
        domains[kind] = {
            a: [host for host in site.hosts if a in host.aggregates] for a in aggregates
        }

    for kind, hosts_of in domains.items():
        answer = sqlite_cloud.get(f"/ext/survival?each={kind}").json["domains"]

        assert {d["uuid"] for d in answer} >= {uuid for uuid in hosts_of if hosts_of[uuid]}
        assert [d["survives"] for d in answer] == sorted(d["survives"] for d in answer)
        for domain in answer:
            hosts = hosts_of[domain["uuid"]]
            vms = site.residents(hosts)
            left = len(vms) - best_plans.most_placed(site, vms, hosts, any_zone=kind == "zone")
            shown = [domain[key] for key in ("survives", "consumers", "stranded")]
            assert shown == [not left, len(vms), left], (kind, domain)


def test_consolidation_empties_the_most_hosts_with_the_fewest_moves(sqlite_cloud, seed):
    site = small_site(sqlite_cloud, Random(seed), hosts=6, consumers=12)

    plan = sqlite_cloud.post("/ext/consolidate", {"survive": "none", "lossless": False}).json

    # It may do better than the oracle, which moves nobody between hosts that stay on.
    hosts, moves = best_plans.most_emptied(site)
    assert (len(plan["emptied"]), -len(plan["moves"])) >= (hosts, -moves)
    assert not plan["truncated"]


def test_making_room_takes_the_fewest_moves(sqlite_cloud, seed):
    rng = Random(seed)
    site = small_site(sqlite_cloud, rng, hosts=4, consumers=10)
    # The smallest count that does not fit is the one most likely to be helped by moves.
    ask = random_ask(rng, largest=7, disk=False)
    count = next(n for n in range(1, 100) if n > 2 or not best_plans.fits(site, ask, n))
    fewest = best_plans.fewest_moves(site, ask, count, MOST_MOVES_TRIED)

    body = {"query": ask.query, "count": count, "max_moves": MOST_MOVES_TRIED}
    reply = sqlite_cloud.post("/ext/make_room", body, status=409 if fewest is None else 200)

    if fewest is not None:
        assert (len(reply.json["moves"]), reply.json["minimal"]) == (fewest, True)
