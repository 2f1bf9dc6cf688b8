"""What a consumer asks for when it is moved."""

import sys

from placement.engine.index import Index
from placement.engine.placing.asks import Ask, as_numbers
from placement.model.claim import Member, Request
from placement.model.consumer import Allocations
from placement.model.parameters import split_query
from placement.model.query_parser import parse_query
from placement.nova.flavor import DISABLED_TRAIT


def ask_to_move(index: Index, member: Member, source: Allocations, avoided: frozenset[int]) -> Ask:
    if not member.allow_same_host:
        avoided |= _home_trees(index, source)
    wishes = (member.wish,) if member.wish else _same_shape(index, source, avoided)
    own = {uuid: held for uuid, held in source.items() if index.tree_with(uuid) not in avoided}
    return Ask(wishes, None, avoided, own)


def _home_trees(index: Index, allocations: Allocations) -> frozenset[int]:
    """The hosts that a consumer is on. Pools count only if it holds nothing else."""
    rows = as_numbers(index.row_of[uuid] for uuid in allocations)
    private = rows[~index.forest.sharing.take(rows)]
    return frozenset(index.forest.tree_of.take(private if len(private) else rows).tolist())


def _same_shape(
    index: Index, allocations: Allocations, avoided: frozenset[int]
) -> tuple[Request, ...]:
    """What a consumer holds, a group for each provider: on its present pools, or any."""
    rows = sorted((index.row_of[uuid] for uuid in allocations), key=index.forest.place.__getitem__)
    groups, pools = [], []
    for number, row in enumerate(rows, 1):
        uuid = index.state(row).provider.uuid
        amounts = ",".join(f"{name}:{amount}" for name, amount in sorted(allocations[uuid].items()))
        groups.append(f"resources{number}={amounts}")
        if index.forest.sharing[row] and index.forest.tree_of[row] not in avoided:
            pools.append(f"in_tree{number}={uuid}")
    classes = [name for resources in allocations.values() for name in resources]
    # Two NUMA nodes, or two cards, stay two.
    policy = "isolate" if len(set(classes)) < len(classes) else "none"
    text = "&".join([*groups, f"group_policy={policy}", f"root_required=!{DISABLED_TRAIT}"])
    texts = ["&".join([text, *pools]), text] if pools else [text]
    return tuple(Request(text, parse_query(split_query(text), sys.maxsize)) for text in texts)
