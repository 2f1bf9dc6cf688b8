"""The pages that span the API: its routes, its microversions and its errors."""

from collections.abc import Sequence

from placement.api import catalog
from placement.api.microversions import Version
from placement.api.openapi import COMMON_REFUSALS, ERRORS
from tests.tools.api_ref import pages, rst
from tests.tools.api_ref.field_tables import FieldTables, Place, Span
from tests.tools.api_ref.recorder import Example

CHANGES = {
    Version.FIRST: "Providers, their inventories and usages, and allocations.",
    Version.AGGREGATES: "A provider's aggregates, and a link to them.",
    Version.RESOURCE_CLASSES: "Resource classes, custom ones among them.",
    Version.LIST_BY_AGGREGATE: "`member_of` filters the list of providers.",
    Version.LIST_BY_RESOURCES: "`resources` filters the list of providers.",
    Version.DELETE_ALL_INVENTORIES: "All of a provider's inventories can be deleted at once.",
    Version.TRAITS: "Traits, a provider's traits, and a link to them.",
    Version.PUT_CREATES_CLASS: "`PUT` of a resource class takes no body, and creates the class. "
    "It no longer renames.",
    Version.CONSUMER_OWNER: "Writing allocations needs `project_id` and `user_id`.",
    Version.PROJECT_USAGES: "Usages by project and user.",
    Version.CANDIDATES: "Allocation candidates.",
    Version.ALLOCATIONS_LINK: "A provider has a link to its allocations.",
    Version.KEYED_ALLOCATIONS: "`allocations` is a map by provider, in writes and in candidates. "
    "Reading them shows `project_id` and `user_id`.",
    Version.POST_ALLOCATIONS: "Several consumers can be written at once.",
    Version.TREES: "Providers have `parent_provider_uuid` and `root_provider_uuid`. `in_tree` "
    "filters the list of them.",
    Version.CACHE_HEADERS: "Replies have `Last-Modified` and `Cache-Control: no-cache`.",
    Version.CANDIDATE_LIMIT: "Candidates take `limit`.",
    Version.CANDIDATE_TRAITS: "Candidates take `required`, and their summaries show `traits`.",
    Version.LIST_BY_TRAITS: "`required` filters the list of providers.",
    Version.AGGREGATE_GENERATION: "A provider's aggregates show, check and raise its generation.",
    Version.CREATE_RETURNS_PROVIDER: "Creating a provider answers 200 with it, not an empty 201.",
    Version.CANDIDATE_AGGREGATES: "Candidates take `member_of`.",
    Version.FORBIDDEN_TRAITS: "`required=!TRAIT` forbids a trait.",
    Version.ERROR_CODES: "Errors have a `code`.",
    Version.REPEATED_MEMBER_OF: "`member_of` may repeat.",
    Version.NUMBERED_GROUPS: "Candidates take numbered groups, such as `resources1`, and "
    "`group_policy`.",
    Version.ZERO_CAPACITY: "An inventory may have no capacity, as when all of it is reserved.",
    Version.ALL_CLASSES_IN_SUMMARIES: "Summaries show all of a provider's classes.",
    Version.CONSUMER_GENERATION: "Allocations show and check `consumer_generation`. `PUT` takes "
    "empty `allocations`.",
    Version.NESTED_CANDIDATES: "A candidate may take several providers of a tree. Summaries cover "
    "whole trees, and show each provider's parent and root.",
    Version.RESHAPER: "Inventories and allocations can be replaced together.",
    Version.CANDIDATE_IN_TREE: "Candidates take `in_tree`.",
    Version.FORBIDDEN_AGGREGATES: "`member_of=!A` and `member_of=!in:A,B` forbid aggregates.",
    Version.NAMED_GROUPS: "A group's suffix may be a name, as in `resources_gpu`.",
    Version.MAPPINGS: "Candidates show `mappings`. Writes of allocations accept and ignore them.",
    Version.ROOT_REQUIRED: "Candidates take `root_required`.",
    Version.SAME_SUBTREE: "Candidates take `same_subtree`, and groups without resources.",
    Version.REPARENTING: "A provider's parent may be changed or removed.",
    Version.CONSUMER_TYPES: "Allocations show and need `consumer_type`. A project's usages are "
    "grouped and filtered by it, and count consumers.",
    Version.ANY_TRAITS: "`required=in:A,B` needs either trait, and `required` may repeat.",
}

# Without their `placement.` prefix, as the code raises them.
CODES = {
    "undefined_code": ("any", "Every error that has no code of its own."),
    "apply.invalid": ("400", "The declaration has mistakes. The error lists them in `mistakes`."),
    "audit.unreadable_list": ("400", "One of Nova's lists cannot be read. `list` names it."),
    "claim.already_moving": ("409", "The consumer is part of a move that has not ended."),
    "claim.consumer_exists": ("409", "A new member or migration already holds something."),
    "claim.ended": ("409", "The claim has expired or been released."),
    "claim.exists": ("409", "A claim with this UUID was made from another body."),
    "claim.no_fit": ("409", "A member does not fit. The error has `member` and `explanation`."),
    "claim.not_found": ("400, 404", "No claim has the UUID."),
    "claim.not_held": ("409", "Only a held claim can be renewed or drawn on."),
    "claim.not_moving": ("409", "It is no move, or a member's move has ended the other way."),
    "claim.nothing_to_move": ("409", "The consumer that is to move holds nothing."),
    "claim.other_project": ("409", "The claim that is drawn on belongs to another project."),
    "claim.has_end": ("409", "Room that ends, or has a name, cannot be kept for good."),
    "claim.name_taken": ("409", "The name's trait is another project's, or has another purpose."),
    "claim.over_quota": ("409", "The project would pass its quota. The error has `resources`."),
    "consumer.not_found": ("400", "Rules were given to a consumer that holds nothing."),
    "database.unstorable_text": ("400", "The database's encoding lacks a character of the text."),
    "events.bad_cursor": ("400", "`after` is not a cursor from a reply."),
    "events.cursor_lost": ("410", "The events after the cursor are gone. Read everything again."),
    "aggregate.not_found": ("400, 404", "No aggregate has the name."),
    "flavor.not_found": ("400, 404", "No saved flavor has the name."),
    "plan.no_fit": ("409", "No plan was found that makes room for the request."),
    "quota.not_found": ("404", "The project has no quota."),
    "quota.priority_too_high": ("403", "The priority is above the error's `max_priority`."),
    "roll.not_found": ("404", "No roll has the name."),
    "roll.running": ("409", "Someone is running the roll."),
    "roll.taken_over": ("409", "Another runner has taken the roll over."),
    "server.not_found": ("400", "There are no facts of the server, or of its flavor."),
    "token.exists": ("409", "Another token has the name."),
    "token.not_found": ("404", "No token has the name."),
    "flavor.ignored_extra_spec": ("400", "With `strict`: an extra spec would have no effect."),
    "concurrent_update": ("409", "A generation has moved. Read again, and retry."),
    "keystone.unavailable": ("503", "Keystone cannot check the token now."),
    "database.unavailable": ("503", "The database cannot be used now."),
    "duplicate_name": ("409", "Another provider has the name or the UUID."),
    "inventory.inuse": ("409", "An inventory that would go has allocations."),
    "limit.exceeded": ("400, 413, 414", "The request is past the limit that `detail` names."),
    "query.bad_value": ("400", "`root_required` or `same_subtree` cannot be met as written."),
    "query.duplicate_key": ("400", "`root_required` is given twice."),
    "query.missing_value": ("400", "No group of the query asks for resources."),
    "resource_provider.cannot_delete_parent": ("409", "The provider has children."),
    "resource_provider.inuse": ("409", "The provider has allocations."),
    "resource_provider.not_found": (
        "400, 404",
        "A provider that the request names does not exist.",
    ),
    "search.too_complex": (
        "422",
        "The search reached its bound with nothing found. That does not prove that nothing fits.",
    ),
}

_NEGOTIATION = """\
A client chooses how the standard API behaves with the header ``OpenStack-API-Version: placement
1.39``, or ``placement latest``. Without the header it gets 1.0. The reply has the same header.
An unknown microversion is refused with 406, and a malformed one with 400. The routes beyond the
standard API ignore the header."""

_ERRORS = """\
A request that is refused changes nothing. The body is JSON, unless ``Accept`` prefers HTML or
admits only plain text. Some routes beyond the standard API add fields to the error."""


def routes() -> str:
    blocks = [rst.title("All routes")]
    every = [operation for page in pages.PAGES for operation in page.operations]
    standard = [operation for operation in every if not catalog.is_extension(operation)]
    rows = ((pages.link(op), op.since.text, rst.prose(op.summary)) for op in standard)
    blocks += [
        rst.title("The standard API", "-"),
        rst.table(("Route", "From", "What it does"), rows),
    ]
    others = ((pages.link(op), rst.prose(op.summary)) for op in every if op not in standard)
    blocks += [rst.title("Beyond it", "-"), rst.table(("Route", "What it does"), others)]
    return rst.join(*blocks) + "\n"


def microversions() -> str:
    rows = ((version.text, rst.prose(CHANGES[version])) for version in Version)
    table = rst.table(("Microversion", "What changes"), rows)
    return rst.join(rst.title("Microversions"), _NEGOTIATION, table) + "\n"


def errors(examples: Sequence[Example]) -> str:
    statuses = ((rst.status(status), rst.prose(why)) for status, why in COMMON_REFUSALS.items())
    codes = (
        (f"``placement.{code}``", status, rst.prose(why))
        for code, (status, why) in sorted(CODES.items())
    )
    example = next(example for example in examples if example.reply.status >= 400)
    blocks = (
        rst.title("Errors"),
        _ERRORS,
        FieldTables().render(ERRORS, Span(Version.FIRST), Place("", "reply", versioned=True)),
        ".. rubric:: Example",
        pages.shown_example(example),
        rst.title("What any route may answer", "-"),
        "Each route lists its own refusals besides these.",
        rst.table(("Status", "Meaning"), statuses, "statuses"),
        rst.title("Codes", "-"),
        rst.table(("Code", "Status", "Meaning"), codes),
    )
    return rst.join(*blocks) + "\n"
