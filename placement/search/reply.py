"""An answer as JSON, joined from templates and from summaries that are already serialised."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import orjson

from placement.model.provider import ProviderState
from placement.search.arrays import Numbers, distinct
from placement.search.candidates import Answer
from placement.search.index import Index
from placement.search.packing import Packing
from placement.search.plan import Plan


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
    templates: dict[Packing, _Template] = {}
    requests, suppliers = [], [np.zeros(0, dtype=np.int64)]
    for packing, rows, _ in answer.batches:
        if packing not in templates:
            templates[packing] = _template(answer.plan, packing, form)
        template = templates[packing]
        uuids = index.uuids.take(rows.take(template.holes, axis=1).ravel())
        requests.append(template.text * len(rows) % tuple(uuids.tolist()))
        suppliers.append(rows.take(template.suppliers, axis=1).ravel())
    head = b'{"allocation_requests":[%b],"provider_summaries":{' % b"".join(requests)[:-1]
    summaries = _summaries(index, answer.plan, np.concatenate(suppliers), form) or [b""]
    # The summaries run to megabytes, so they are copied only once.
    summaries[0] = head + summaries[0]
    summaries[-1] += b"}}"
    return b",".join(summaries)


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
    return _Template(text + b"},", holes, list(amounts))


def _summaries(index: Index, plan: Plan, suppliers: Numbers, form: ReplyFormat) -> list[bytes]:
    forest = index.forest
    if not form.whole_trees:
        asked = {name for pick in plan.picks for name in pick.resources}
        states = map(index.state, forest.rows[distinct(forest.place[suppliers])].tolist())
        return [_summary(s, form, s.inventories if form.all_classes else asked) for s in states]
    rows = forest.members(distinct(forest.tree_of.take(suppliers)))
    for row in rows[~index.summarised.take(rows)].tolist():
        state = index.state(row)
        index.summaries[row], index.summarised[row] = _summary(state, form, state.inventories), True
    summaries: list[bytes] = index.summaries.take(rows).tolist()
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
