"""Every accepted spelling of a UUID names one thing, in paths, bodies and queries."""

from collections.abc import Callable

import pytest

from tests.support.cloud import Cloud, allocation_body

HOST, CHILD, CONSUMER, AGGREGATE = (f"abcdef0{n}-abcd-4abc-8abc-abcdefabcdef" for n in range(4))
SPELLINGS = {
    "capitals": str.upper,
    "no dashes": lambda uuid: uuid.replace("-", ""),
    "braces": "{{{}}}".format,
    "urn": "urn:uuid:{}".format,
}
every_spelling = pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)


@every_spelling
def test_providers_and_aggregates(cloud: Cloud, spell: Callable[[str], str]) -> None:
    cloud.add_host("cn", uuid=spell(HOST), aggregates=[spell(AGGREGATE)], VCPU=1)
    cloud.add_host(uuid=CHILD, parent=spell(HOST))

    assert cloud.provider(spell(HOST))["uuid"] == HOST
    assert cloud.provider(CHILD)["parent_provider_uuid"] == HOST
    assert cloud.aggregates(HOST) == {AGGREGATE}
    assert cloud.providers(f"member_of={spell(AGGREGATE)}") == [HOST]
    query = f"resources=VCPU:1&member_of={spell(AGGREGATE)}&in_tree={spell(CHILD)}"
    assert cloud.candidates(query) == [{HOST: {"VCPU": 1}}]
    cloud.post("/resource_providers", {"name": "twin", "uuid": HOST}, status=409)
    cloud.delete(f"/resource_providers/{spell(CHILD)}", status=204)


@every_spelling
def test_consumers(cloud: Cloud, spell: Callable[[str], str]) -> None:
    cloud.allocate(cloud.add_host(uuid=HOST, VCPU=1), consumer=spell(CONSUMER), VCPU=1)

    assert cloud.allocations(CONSUMER) == cloud.allocations(spell(CONSUMER)) == {HOST: {"VCPU": 1}}
    cloud.delete(f"/allocations/{spell(CONSUMER)}", status=204)
    assert cloud.usages(HOST) == {"VCPU": 0}


def test_capitals_in_keys_and_filters(cloud: Cloud) -> None:
    cloud.allocate(cloud.add_host(uuid=HOST, VCPU=4), consumer=CONSUMER, VCPU=1)
    inventory = {"resource_provider_generation": 3, "inventories": {"VCPU": {"total": 8}}}

    def holding(amount: int, generation: int) -> dict:
        return {CONSUMER.upper(): allocation_body({HOST.upper(): {"VCPU": amount}}, generation)}

    cloud.post("/allocations", holding(2, 1))
    cloud.post(
        "/reshaper", {"inventories": {HOST.upper(): inventory}, "allocations": holding(8, 2)}
    )

    assert cloud.allocations(CONSUMER) == {HOST: {"VCPU": 8}}
    assert cloud.providers(f"uuid={HOST.upper()}&in_tree={HOST.upper()}") == [HOST]


def test_two_spellings_in_one_body_are_never_counted_twice(cloud: Cloud) -> None:
    cloud.add_host(uuid=HOST, VCPU=4)
    body = allocation_body({HOST: {"VCPU": 1}})
    twice = allocation_body({HOST: {"VCPU": 1}, HOST.upper(): {"VCPU": 1}})

    for consumers in ({CONSUMER: body, CONSUMER.upper(): body}, {CHILD: twice}):
        cloud.post("/allocations", consumers, status=(204, 400))

    held = cloud.get(f"/resource_providers/{HOST}/allocations").json["allocations"]
    assert held.keys() <= {CONSUMER, CHILD}
    assert cloud.usages(HOST) == {"VCPU": sum(item["resources"]["VCPU"] for item in held.values())}
