"""Every microversion, by what it adds. Nothing below `api` knows these numbers."""

import functools
from enum import IntEnum

import microversion_parse

from placement.api.errors import HttpError
from placement.errors import clipped

HEADER = "OpenStack-API-Version"


class Version(IntEnum):
    """The value is the minor number: `Version(14)` is 1.14."""

    FIRST = 0
    AGGREGATES = 1
    RESOURCE_CLASSES = 2
    LIST_BY_AGGREGATE = 3
    LIST_BY_RESOURCES = 4
    DELETE_ALL_INVENTORIES = 5
    TRAITS = 6
    PUT_CREATES_CLASS = 7
    CONSUMER_OWNER = 8
    PROJECT_USAGES = 9
    CANDIDATES = 10
    ALLOCATIONS_LINK = 11
    KEYED_ALLOCATIONS = 12
    POST_ALLOCATIONS = 13
    TREES = 14
    CACHE_HEADERS = 15
    CANDIDATE_LIMIT = 16
    CANDIDATE_TRAITS = 17
    LIST_BY_TRAITS = 18
    AGGREGATE_GENERATION = 19
    CREATE_RETURNS_PROVIDER = 20
    CANDIDATE_AGGREGATES = 21
    FORBIDDEN_TRAITS = 22
    ERROR_CODES = 23
    REPEATED_MEMBER_OF = 24
    NUMBERED_GROUPS = 25
    ZERO_CAPACITY = 26
    ALL_CLASSES_IN_SUMMARIES = 27
    CONSUMER_GENERATION = 28
    NESTED_CANDIDATES = 29
    RESHAPER = 30
    CANDIDATE_IN_TREE = 31
    FORBIDDEN_AGGREGATES = 32
    NAMED_GROUPS = 33
    MAPPINGS = 34
    ROOT_REQUIRED = 35
    SAME_SUBTREE = 36
    REPARENTING = 37
    CONSUMER_TYPES = 38
    ANY_TRAITS = 39

    @property
    def text(self) -> str:
        return f"1.{self:d}"


LATEST = max(Version)


@functools.lru_cache(maxsize=256)
def negotiate(header: str) -> Version:
    known = [version.text for version in Version]
    try:
        return Version(
            microversion_parse.extract_version({HEADER: header}, "placement", known).minor
        )
    except TypeError as error:
        raise HttpError(400, clipped(str(error))) from None
    except ValueError as error:
        bounds = {"min_version": Version.FIRST.text, "max_version": LATEST.text}
        raise HttpError(406, clipped(str(error)), **bounds) from None
