"""`placement headroom`."""

import json

import pytest

from tests.support.headroom import named, save
from tests.support.reading import placement


@pytest.fixture
def zoned(sqlite_cloud):
    a, b = named(sqlite_cloud, "zone", "a", "b")
    sqlite_cloud.add_host(VCPU=4000, PGPU=4, aggregates=[a])
    sqlite_cloud.add_host(VCPU=6, aggregates=[b])
    save(sqlite_cloud, small="resources=VCPU:2", gpu="resources=PGPU:2")
    return sqlite_cloud


def test_it_is_a_table_of_flavors_by_zone(zoned):
    assert placement(zoned, "headroom", "--by", "zone").stdout.splitlines() == [
        "Flavor      a  b",
        "gpu         2  0",
        "small   2,000  3",
    ]


def test_a_flavor_is_saved_from_a_query_and_options(zoned):
    placement(zoned, "flavor", "save", "wide", "resources=VCPU:3", "--in", "b")

    assert placement(zoned, "headroom", "wide").stdout.split()[-2:] == ["wide", "2"]


def test_many_aggregates_are_rows(zoned):
    named(zoned, "zone", "c", "d", "e")

    lines = placement(zoned, "headroom", "--by", "zone").stdout.splitlines()

    assert [line.split() for line in lines[:2]] == [["Zone", "gpu", "small"], ["a", "2", "2,000"]]


def test_a_pattern_picks_flavors_and_a_misspelt_one_is_an_error(zoned):
    rows = json.loads(placement(zoned, "headroom", "g*", "--json").stdout)["rows"]

    assert [(row["flavor"], row["count"]) for row in rows] == [("gpu", 2)]
    assert "small" in placement(zoned, "headroom", "smal", status=2).stderr


def test_without_flavors_it_says_how_to_save_one(sqlite_cloud):
    assert "placement flavor" in placement(sqlite_cloud, "headroom").stderr
