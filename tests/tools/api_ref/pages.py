"""The pages that describe routes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from placement.api import catalog, openapi
from placement.api.fields import Field, Object
from placement.api.microversions import LATEST
from placement.api.routes import NoBody, Operation, TextBody
from tests.tools.api_ref import rst
from tests.tools.api_ref.field_tables import FieldTables, Place, Span
from tests.tools.api_ref.recorder import Example


class Page(NamedTuple):
    name: str
    title: str
    modules: str
    """Those whose routes it describes, in order."""
    introduction: str

    @property
    def operations(self) -> list[Operation]:
        every = openapi.documented()
        return [o for name in self.modules.split() for o in every if openapi.subject_of(o) == name]


PAGES = (
    Page(
        "providers",
        "Resource providers",
        "providers",
        "A provider is anything that has resources to give: a host, a NUMA node, a device, a pool "
        "of storage. Providers form trees.\n\n"
        "A provider's `generation` rises when its inventories, traits or aggregates are written, "
        "and when something is allocated on it. A write that takes the generation is refused if "
        "it has moved: read again, and retry.",
    ),
    Page(
        "inventories",
        "Inventories",
        "inventories",
        "An inventory is how much of one resource class a provider has. Its capacity is "
        "`(total - reserved) * allocation_ratio`, rounded down. Every write here raises the "
        "provider's generation.",
    ),
    Page(
        "resource-classes",
        "Resource classes",
        "resource_classes",
        "A resource class is a kind of thing that is counted, such as `VCPU`. The standard ones "
        "are those of os-resource-classes, and cannot be changed. Custom ones begin with "
        "`CUSTOM_`.",
    ),
    Page(
        "traits",
        "Traits",
        "traits",
        "A trait is a quality that a provider has or lacks, such as `HW_CPU_X86_AVX2`. The "
        "standard ones are those of os-traits, and cannot be changed. Custom ones begin with "
        "`CUSTOM_`.",
    ),
    Page(
        "aggregates",
        "Aggregates",
        "aggregates",
        "An aggregate is a set of providers, such as a rack or a zone. A provider with the trait "
        "`MISC_SHARES_VIA_AGGREGATE` offers its inventories to every tree with which it has an "
        "aggregate in common.",
    ),
    Page(
        "candidates",
        "Allocation candidates",
        "candidates",
        "A candidate is one way to satisfy a request from one tree and the providers that share "
        "with it. The parameters without a suffix are a group in which each class may come from a "
        "different provider; before 1.29, only one provider of a tree takes part. An amount is "
        "never split. Asking reserves nothing.",
    ),
    Page(
        "allocations",
        "Allocations",
        "allocations reshaper",
        "An allocation is an amount of one class that a consumer, such as an instance, holds on "
        "one provider. A consumer is named by a UUID of the client's choosing. Its generation "
        "starts at 1 and rises with each write.",
    ),
    Page("usages", "Usages", "usages", "A usage is a sum of allocations."),
    Page(
        "explain",
        "Explaining and counting",
        "explain refusals fit flavors",
        "These say why a request does not fit, and how many more of it do. A host is a root "
        "provider with its tree, unless all that it has is shared with others. A request can "
        "be saved as a flavor; nothing else here writes.",
    ),
    Page(
        "nova",
        "Nova's facts",
        "nova",
        "What a scheduler knows of its hosts and servers. Every answer under `/ext` obeys these "
        "facts. `placement nova sync` stores Nova's.",
    ),
    Page(
        "claims",
        "Claims",
        "claims quotas tokens",
        "A claim chooses hosts and allocates on them in one transaction. Its members are ordinary "
        "consumers, and show in the standard API. With a `ttl` it is `held`, and expires unless "
        "it is renewed or confirmed. With a `migration` for each member it is `moving`.",
    ),
    Page(
        "plans",
        "Plans",
        "plans consumer_rules rolls",
        "A plan is a list of moves, in waves, that obey each consumer's rules. Making one writes "
        "nothing and holds nothing. Carry it out with move claims, a wave at a time. "
        "`placement roll` keeps its progress here too.",
    ),
    Page(
        "apply",
        "Declaring providers",
        "apply what_if",
        "Say what the providers should be, and the service finds the steps and takes them in one "
        "transaction. Only what is named is touched, and the same body again changes nothing.",
    ),
    Page(
        "cloud",
        "Reading a whole cloud",
        "hosts capacity headroom consumers history events audit",
        "Each of these reads many providers or consumers as of one moment. A list comes in pages: "
        "follow `next` until it is null.",
    ),
    Page(
        "service",
        "The service itself",
        "root index openapi monitoring",
        "What the service offers, and how it is doing.",
    ),
)


def label(operation: Operation) -> str:
    return operation.handler.__name__.replace("_", "-")


def line(operation: Operation) -> str:
    return f"{operation.method} {operation.path_template}"


def link(operation: Operation) -> str:
    return f":ref:`{label(operation)}`"


def render(page: Page, examples: Sequence[Example]) -> str:
    blocks, tables = (
        [rst.title(page.title), rst.paragraphs(rst.prose(page.introduction))],
        FieldTables(),
    )
    if len(page.operations) > 1:
        rows = ((link(operation), rst.prose(operation.summary)) for operation in page.operations)
        blocks.append(rst.table(("Route", "What it does"), rows))
    for operation in page.operations:
        blocks += _heading(operation)
        blocks += _request(operation, tables)
        blocks += _replies(operation, tables)
        for example in examples:
            if example.operation is operation:
                blocks += [".. rubric:: Example", shown_example(example)]
    return rst.join(*blocks) + "\n"


def shown_example(example: Example) -> str:
    caption = rst.paragraphs(rst.prose(example.caption))
    messages = (rst.code("http", text) for text in (example.shown_request, example.shown_reply))
    return rst.join(caption, *messages)


def _heading(operation: Operation) -> Iterator[str]:
    yield f".. _{label(operation)}:"
    yield rst.title(line(operation), "-")
    yield rst.paragraphs(rst.prose(rst.join(operation.summary, operation.description)))
    rule = operation.rule
    policy = f"``{rule.name}``, by default ``{rule.default}``" if rule else "None: needs no token"
    since = (
        "Any, or none" if catalog.is_extension(operation) else f"{operation.since.text} and later"
    )
    yield f":Microversion: {since}\n:Policy: {policy}"


def _request(operation: Operation, tables: FieldTables) -> Iterator[str]:
    span = _span(operation)
    if variables := openapi.path_variables(operation):
        lines = (f":{{{name}}}: {rst.prose(meaning)}" for name, meaning in variables.items())
        yield "\n".join(lines)
    if operation.query:
        yield ".. rubric:: Query"
        yield tables.render(operation.query, span, _place(operation, "query"))
    if operation.body:
        yield ".. rubric:: Body"
        span = span.within(operation.since, operation.body_until)
        yield tables.render(operation.body, span, _place(operation, "body"))


def _replies(operation: Operation, tables: FieldTables) -> Iterator[str]:
    whole, replies = _span(operation), openapi.replies_of(operation)
    meanings = {status: _outcome(reply, whole) for status, reply in replies.items()}
    meanings |= {status: rst.prose(why) for status, why in (operation.refusals or {}).items()}
    yield ".. rubric:: Reply"
    rows = ((rst.status(status), why) for status, why in sorted(meanings.items()))
    yield rst.table(("Status", "Meaning"), rows, "statuses")
    # Statuses that share a schema share a table.
    for reply in {r.schema_class: r for r in replies.values() if isinstance(r, Object)}.values():
        span = whole.within(reply.since, reply.until)
        yield tables.render(reply, span, _place(operation, "reply"))


def _outcome(reply: Field, whole: Span) -> str:
    span, notes = whole.within(reply.since, reply.until), []
    if span != whole:
        notes.append(f"Microversion {span}{' and later' if span.until == LATEST else ''}.")
    notes.append(rst.prose(reply.metadata.get("description", "")))
    if isinstance(reply, NoBody):
        notes.append("There is no body.")
    elif isinstance(reply, TextBody):
        notes.append(f"The body is ``{reply.media_type}``.")
    elif isinstance(reply, Object):
        notes.append("The body is described below.")
    return " ".join(filter(None, notes))


def _span(operation: Operation) -> Span:
    return Span(LATEST if catalog.is_extension(operation) else operation.since)


def _place(operation: Operation, part: str) -> Place:
    return Place(link(operation), part, versioned=not catalog.is_extension(operation))
