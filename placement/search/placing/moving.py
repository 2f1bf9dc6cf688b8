"""What a consumer asks for when it is moved."""

import sys

from placement.model.claim import Member, Wish
from placement.model.consumer import Holdings
from placement.model.flavor import DISABLED_TRAIT
from placement.model.parameters import split_query
from placement.model.query_parser import parse_query
from placement.search.index import Index
from placement.search.placing.asks import Ask, as_numbers


def ask_to_move(index: Index, member: Member, source: Holdings, avoided: frozenset[int]) -> Ask:
    if not member.allow_same_host:
        avoided |= _home_trees(index, source)
    wishes = (member.wish,) if member.wish else _same_shape(index, source, avoided)
    own = {uuid: held for uuid, held in source.items() if index.tree_with(uuid) not in avoided}
    return Ask(wishes, None, avoided, own)


def _home_trees(index: Index, holdings: Holdings) -> frozenset[int]:
    """The hosts that a consumer is on. Pools count only if it holds nothing else."""
    rows = as_numbers(index.row_of[uuid] for uuid in holdings)
    private = rows[~index.forest.sharing.take(rows)]
    return frozenset(index.forest.tree_of.take(private if len(private) else rows).tolist())


def _same_shape(index: Index, holdings: Holdings, avoided: frozenset[int]) -> tuple[Wish, ...]:
    """Wishes for what a consumer holds, a group for each provider: on its present pools, or any."""
    rows = sorted((index.row_of[uuid] for uuid in holdings), key=index.forest.place.__getitem__)
    groups, pools = [], []
    for number, row in enumerate(rows, 1):
        uuid = index.state(row).provider.uuid
        amounts = ",".join(f"{name}:{amount}" for name, amount in sorted(holdings[uuid].items()))
        groups.append(f"resources{number}={amounts}")
        if index.forest.sharing[row] and index.forest.tree_of[row] not in avoided:
            pools.append(f"in_tree{number}={uuid}")
    classes = [name for resources in holdings.values() for name in resources]
    # Two NUMA nodes, or two cards, stay two.
    policy = "isolate" if len(set(classes)) < len(classes) else "none"
    text = "&".join([*groups, f"group_policy={policy}", f"root_required=!{DISABLED_TRAIT}"])
    texts = ["&".join([text, *pools]), text] if pools else [text]
    return tuple(Wish(text, parse_query(split_query(text), sys.maxsize)) for text in texts)
