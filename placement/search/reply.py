"""An answer as JSON, joined from templates and from summaries that are already serialised."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import orjson

from placement.model.provider import ProviderState
from placement.search.arrays import Numbers, distinct
from placement.search.bins.packing import Packing
from placement.search.candidates import Answer
from placement.search.index import Index
from placement.search.plan import Plan

_OPENING, _MIDDLE, _CLOSING = b'{"allocation_requests":[', b'],"provider_summaries":{', b"}}"


@dataclass(frozen=True, slots=True)
class ReplyFormat:
    """What a reply shows. The defaults show everything."""

    keyed_allocations: bool = True
    traits: bool = True
    all_classes: bool = True
    whole_trees: bool = True
    mappings: bool = True


class _Template(NamedTuple):
    text: bytes
    """One candidate, with `%b` wherever a UUID goes."""
    holes: list[int]
    """The bin whose UUID goes in each."""
    suppliers: list[int]


def render(index: Index, answer: Answer, form: ReplyFormat) -> bytes:
    if not answer.batches:
        return _OPENING + _MIDDLE + _CLOSING
    templates: dict[Packing, _Template] = {}
    parts, suppliers = [], []
    for number, (packing, rows, _) in enumerate(answer.batches, 1):
        if packing not in templates:
            templates[packing] = _template(answer.plan, packing, form)
        template = templates[packing]
        texts = [template.text] * len(rows)
        if number == 1:
            texts[0] = _OPENING + texts[0]
        uuids = index.uuids.take(rows.take(template.holes, axis=1).ravel()).tolist()
        suppliers.append(rows.take(template.suppliers, axis=1).ravel())
        if number == len(answer.batches):
            summaries = _summaries(index, answer.plan, np.concatenate(suppliers), form)
            summaries[-1] += _CLOSING
            texts[-1] += _MIDDLE + b"%b"
            uuids.append(summaries[0])
        parts.append(b",".join(texts) % tuple(uuids))
    # The brackets ride on their neighbours, so that these megabytes are copied only once.
    return b",".join(parts + summaries[1:])


def _template(plan: Plan, packing: Packing, form: ReplyFormat) -> _Template:
    amounts: dict[int, dict[str, int]] = {}
    mappings: dict[str, dict[int, None]] = {}
    for pick, target in zip(plan.picks, packing, strict=True):
        mappings.setdefault(pick.suffix, {})[target] = None
        for name, amount in pick.resources.items():
            taken = amounts.setdefault(target, {})
            taken[name] = taken.get(name, 0) + amount

    entry, whole = (
        (b'"%%b":{"resources":%b}', b'{"allocations":{%b}')
        if form.keyed_allocations
        else (b'{"resource_provider":{"uuid":"%%b"},"resources":%b}', b'{"allocations":[%b]')
    )
    entries = (entry % orjson.dumps(taken).replace(b"%", b"%%") for taken in amounts.values())
    text, holes = whole % b",".join(entries), list(amounts)
    if form.mappings:
        blanks = {suffix: ["%b"] * len(targets) for suffix, targets in mappings.items()}
        text += b',"mappings":' + orjson.dumps(blanks)
        holes += [target for targets in mappings.values() for target in targets]
    return _Template(text + b"}", holes, list(amounts))


def _summaries(index: Index, plan: Plan, suppliers: Numbers, form: ReplyFormat) -> list[bytes]:
    forest = index.forest
    if not form.whole_trees:
        asked = {name for pick in plan.picks for name in pick.resources}
        states = map(index.state, forest.rows[distinct(forest.place[suppliers])].tolist())
        return [_summary(s, form, s.inventories if form.all_classes else asked) for s in states]
    trees = distinct(forest.tree_of.take(suppliers))
    rows = forest.members(trees)
    changed = rows[~index.summarised.take(rows)]
    for row in changed.tolist():
        state = index.state(row)
        index.summaries[row], index.summarised[row] = _summary(state, form, state.inventories), True
    # They are kept joined too, since gathering a reply costs by the piece more than by the byte.
    forest.summarised[forest.tree_of.take(changed)] = False
    for tree in trees[~forest.summarised.take(trees)].tolist():
        joined = b",".join(index.summaries.take(forest.members_of(tree)).tolist())
        forest.summaries[tree], forest.summarised[tree] = joined, True
    summaries: list[bytes] = forest.summaries.take(trees).tolist()
    return summaries


def _summary(state: ProviderState, form: ReplyFormat, classes: Collection[str]) -> bytes:
    provider = state.provider
    summary: dict[str, object] = {
        "resources": {
            # A capacity can pass 64 bits, which orjson does not write.
            name: {"capacity": orjson.Fragment(str(have.capacity)), "used": state.used[name]}
            for name, have in state.inventories.items()
            if name in classes
        }
    }
    if form.traits:
        summary["traits"] = state.traits
    if form.whole_trees:
        summary["parent_provider_uuid"] = provider.parent_uuid
        summary["root_provider_uuid"] = provider.root_uuid
    return b'"%b":%b' % (provider.uuid.encode(), orjson.dumps(summary))
