"""How far Nova's lists can be trusted about what they do not have."""

from collections.abc import Iterator

from placement.model.audit import Omissions
from placement.model.errors import listed
from placement.nova.records import NovaLists

# The default of Nova's `[api] max_limit`, at which it cuts a list off without a word.
_NOVA_PAGE = 1000


def doubts(lists: NovaLists, omissions: Omissions | None) -> Iterator[str]:
    """The signs that a list is not whole."""
    if lists.has_cell_down:
        yield "A server's status is UNKNOWN, so one of Nova's cells is down."
    if omissions is None:
        return
    for noun, omitted in (("project", omissions.projects), ("type", omissions.consumer_types)):
        if omitted:
            yield f"The list has no consumer of {noun} {listed(omitted)}."
    if omissions.consumers and lists.asked_at is None:
        for noun, rows in (("servers", lists.live_servers), ("migrations", lists.migrations)):
            if len(rows or ()) == _NOVA_PAGE:
                yield f"The list has exactly {_NOVA_PAGE} {noun}, which is where Nova cuts it off."
    if omissions.has_migration and lists.migrations == {}:
        yield "The list of migrations is empty, yet a migration holds resources."


def warnings(lists: NovaLists, omissions: Omissions | None) -> Iterator[str]:
    """What a person should know before freeing a consumer that no list has."""
    if omissions is None or not omissions.consumers:
        return
    count = omissions.consumers
    some = f"{count:,} consumers" if count > 1 else "1 consumer"
    if lists.asked_at is None:
        yield (
            f"Nova has not said that {some} missing from the lists {'are' if count > 1 else 'is'} "
            "gone. Its list of servers leaves out those that are soft-deleted, and those in a "
            "cell that is down. `placement audit --nova` asks about each."
        )
    else:
        yield (
            f"Nova knows nothing of {some}, which may be another scheduler's. It also forgets "
            "deleted servers once their rows are archived."
        )
