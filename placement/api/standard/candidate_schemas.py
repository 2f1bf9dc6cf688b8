"""What `/allocation_candidates` takes and gives, for the API reference.

Neither is used to serve it: `model.query_parser` reads the query, and `search.reply` writes the
reply. Tests hold both to these.
"""

from placement.api.fields import Array, Changing, Field, Integer, Map, Object, Schema, Text, Uuid
from placement.api.microversions import Version
from placement.api.standard import common
from placement.api.standard.allocation_bodies import Amounts, ListedAllocation
from placement.api.standard.common import GROUP_KEYS, OTHER_KEYS
from placement.model.queries.parser import GROUP_POLICIES


def _suffixed_keys(since: Version) -> Map:
    allowed = common.grammar_at(since)
    keys = ", ".join(f"`{key}S`" for key in allowed.group_keys)
    return Map(
        Text(),
        f"^({'|'.join(allowed.group_keys)})({allowed.suffix})$",
        doc=f"{keys}, where the suffix `S` matches `{allowed.suffix}`. Those with the same "
        "suffix are a group, which one provider must satisfy alone.",
    )


class CandidateQuery(Schema):
    resources = Changing(
        {
            Version.FIRST: Text(required=True, doc=common.RESOURCES_DOC),
            Version.NUMBERED_GROUPS: Text(
                doc=f"{common.RESOURCES_DOC} It may be left out if a suffixed group has some."
            ),
        }
    )
    required = Text(since=GROUP_KEYS["required"], doc=common.REQUIRED_DOC)
    member_of = Text(since=GROUP_KEYS["member_of"], doc=common.MEMBER_OF_DOC)
    in_tree = Uuid(since=GROUP_KEYS["in_tree"], doc="Only the tree that has this provider.")
    suffixed_groups = Changing(
        {
            since: _suffixed_keys(since)
            for since in (Version.NUMBERED_GROUPS, Version.CANDIDATE_IN_TREE, Version.NAMED_GROUPS)
        },
        since=Version.NUMBERED_GROUPS,
    )
    group_policy = Text(
        choices=GROUP_POLICIES,
        since=OTHER_KEYS["group_policy"],
        doc="With `isolate`, no two suffixed groups take the same provider. It is needed where "
        "there are two or more.",
    )
    root_required = Text(
        since=OTHER_KEYS["root_required"],
        doc="Traits that the root of the tree must have or lack, as `A,!B`.",
    )
    same_subtree = Text(
        since=OTHER_KEYS["same_subtree"],
        doc="Suffixes, as `_cpu,_gpu`. One of these groups' providers must be at or above all the "
        "others. A group that is named here needs no resources. The parameter may repeat.",
    )
    limit = Integer(1, since=OTHER_KEYS["limit"], doc="The most candidates to return.")


class Candidate(Schema):
    allocations = Changing(
        {
            Version.FIRST: Array(Object(ListedAllocation), doc="One for each provider."),
            Version.KEYED_ALLOCATIONS: Map(Object(Amounts), doc="By provider UUID."),
        },
        required=True,
    )
    mappings = Map(
        Array(Uuid()),
        required=True,
        since=Version.MAPPINGS,
        doc='By suffix, the providers that the group took. The unsuffixed group\'s key is `""`.',
    )


class CapacityInUse(Schema):
    capacity = Integer(required=True, doc="(total - reserved) times allocation_ratio.")
    used = Integer(required=True, doc="Without this request. It may be above capacity.")


class ProviderSummary(Schema):
    resources = Map(
        Object(CapacityInUse),
        required=True,
        doc="By resource class. Before 1.27, only the classes that were asked for.",
    )
    traits = Array(Text(), required=True, since=Version.CANDIDATE_TRAITS, doc="Its own traits.")
    parent_provider_uuid = Uuid(
        required=True, allow_none=True, since=Version.NESTED_CANDIDATES, doc="Null for a root."
    )
    root_provider_uuid = Uuid(
        required=True, since=Version.NESTED_CANDIDATES, doc="Its own UUID for a root."
    )


class Candidates(Schema):
    allocation_requests = Array(
        Object(Candidate),
        required=True,
        doc="Each, with the consumer's fields added, is a body for `PUT /allocations/{consumer}`.",
    )
    provider_summaries = Map(
        Object(ProviderSummary),
        required=True,
        doc="By UUID, the providers of those allocations; from 1.29, all of their trees.",
    )


QUERY = Object(CandidateQuery)
REPLIES: dict[int, Field | None] = {
    200: Object(
        Candidates,
        doc="Also when nothing fits. If the search stopped at its bound with some found, the "
        "reply has the header `Placement-Truncated: true`.",
    )
}
REFUSALS = {
    400: "A trait or a resource class does not exist, or the parameters contradict each other.",
    422: "`placement.search.too_complex`: the search stopped at its bound with nothing found.",
}
