"""Seeded random declarations, applied one after another to a cloud in use."""

import random
from collections import Counter
from typing import Any

import pytest

from tests.support.applying import apply
from tests.support.cloud import Cloud, allocation_body, new_uuid
from tests.support.reading import every

NAMES = [f"p{number}" for number in range(7)]
CLASSES = ["VCPU", "VGPU", "CUSTOM_MAGIC"]
TRAITS = ["HW_NUMA_ROOT", "CUSTOM_A"]


def random_entries(rng: random.Random, providers: dict[str, Any]) -> list[dict[str, Any]]:
    entries = {name: {"name": name} for name in rng.sample(NAMES, rng.randint(1, 3))}
    for name, entry in entries.items():
        sizes = [None, 2, 6, 12, {"total": 8, "max_unit": 2}, {"total": 5, "allocation_ratio": 2}]
        entry["inventories"] = {c: rng.choice(sizes) for c in rng.sample(CLASSES, 2)}
        entry["traits"] = [rng.choice(["", "!"]) + rng.choice(TRAITS)]
        if rng.random() < (0.2 if name in providers else 0.8):
            entry["parent"] = rng.choice([None, *providers, *entries])
        entry["absent"] = rng.random() < 0.1
    # Chance alone seldom takes away what is in use and offers it elsewhere in the same tree.
    busy = [(n, c) for n, p in providers.items() for c, i in p["inventories"].items() if i["used"]]
    if busy and rng.random() < 0.5:
        (source, moved), heir = rng.choice(busy), rng.choice(NAMES)
        for name, total in ((source, rng.choice([None, 1])), (heir, rng.choice([3, 20]))):
            entries[name] = {"name": name, "inventories": {moved: total}, "absent": False}
            entries[name]["traits"] = [rng.choice(TRAITS)]
        entries[heir]["parent"] = source
    return list(entries.values())


def observe(cloud: Cloud) -> tuple[dict[str, Any], dict[str, Any]]:
    """Providers by name, as the index has them, and consumers, as the database has them."""
    providers = {
        provider["name"]: provider
        for host in every(cloud, "/ext/hosts", "hosts")
        for provider in host["providers"]
    }
    held = {}
    for provider in providers.values():
        path = f"/resource_providers/{provider['uuid']}/allocations"
        for consumer, entry in cloud.get(path).json["allocations"].items():
            held.setdefault(consumer, {})[provider["name"]] = entry
    return providers, held


def totals(held: dict[str, Any]) -> dict[str, Counter[str]]:
    return {
        consumer: sum((Counter(part["resources"]) for part in parts.values()), Counter())
        for consumer, parts in held.items()
    }


def claim_something(cloud: Cloud, rng: random.Random, providers: dict[str, Any]) -> None:
    stocks = [(p["uuid"], name) for p in providers.values() for name in p["inventories"]]
    allocations = {}
    for uuid, name in rng.sample(stocks, min(len(stocks), 2)):
        allocations.setdefault(uuid, {})[name] = rng.randint(1, 3)
    if allocations:
        cloud.put(f"/allocations/{new_uuid()}", allocation_body(allocations), status=(204, 409))


def expect_declared(entries: list[dict[str, Any]], providers: dict[str, Any]) -> None:
    for entry in entries:
        assert (entry["name"] not in providers) == entry["absent"]
        if entry["absent"]:
            continue
        provider = providers[entry["name"]]
        for name, wanted in entry["inventories"].items():
            total = wanted["total"] if isinstance(wanted, dict) else wanted
            assert provider["inventories"].get(name, {}).get("total") == total
        (trait,) = entry["traits"]
        assert (trait.lstrip("!") in provider["traits"]) != trait.startswith("!")
        if "parent" in entry:
            parent = providers.get(entry["parent"], {}).get("uuid")
            assert provider["parent_provider_uuid"] == parent


def exercise(cloud: Cloud, seed: int, rounds: int) -> Counter[object]:
    rng, seen = random.Random(seed), Counter()
    providers = {}
    for _ in range(rounds):
        claim_something(cloud, rng, providers)
        providers, held = before = observe(cloud)
        entries = random_entries(rng, providers)

        reply = apply(cloud, *entries, status=(200, 400, 409))

        seen[reply.status] += 1
        providers, now_held = after = observe(cloud)
        if reply.status != 200:
            assert after == before
            continue
        expect_declared(entries, providers)
        assert totals(now_held) == totals(held)
        for name, provider in providers.items():
            parts = (parts[name] for parts in now_held.values() if name in parts)
            used = sum((Counter(part["resources"]) for part in parts), Counter())
            assert used == +Counter({c: i["used"] for c, i in provider["inventories"].items()})
        for move in reply.json["moves"]:
            seen["moves"] += 1
            stock = providers[move["to"]["name"]]["inventories"][move["resource_class"]]
            assert stock["used"] <= stock["capacity"]
            assert move["amount"] <= stock["max_unit"]
        assert not apply(cloud, *entries).json["changed"]
        assert observe(cloud) == after
    return seen


def test_apply_is_all_or_nothing_idempotent_and_keeps_totals(cloud: Cloud) -> None:
    seen = exercise(cloud, seed=1, rounds=15)

    assert seen.keys() == {200, 400, 409, "moves"}


@pytest.mark.system
@pytest.mark.parametrize("seed", range(2, 4))
def test_the_same_holds_over_longer_lives(cloud: Cloud, seed: int) -> None:
    assert exercise(cloud, seed, rounds=60)[200]
