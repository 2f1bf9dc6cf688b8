"""An answer as JSON, joined from templates and from summaries that are already serialised."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from placement.engine.arrays import Numbers, distinct
from placement.engine.bins.packing import Packing
from placement.engine.candidates import Answer
from placement.engine.index import Index
from placement.engine.plan import Plan
from placement.model.provider import ProviderState

_OPENING, _MIDDLE, _CLOSING = b'{"allocation_requests":[', b',"provider_summaries":{', b"}}"
_BLANK = b"\0" * 36  # JSON never has this byte.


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
    """One candidate and a comma, with a blank wherever a UUID goes."""
    blanks: list[int]
    """Where each begins."""
    bins: list[int]
    """The bin whose UUID goes in each."""
    suppliers: list[int]

    def filled(self, uuids: NDArray[np.bytes_], rows: Numbers) -> bytearray:
        """UUIDs are all of one length, so every blank is filled in one assignment."""
        text, length = bytearray(self.text) * len(rows), len(self.text)
        shape = len(rows), length - len(_BLANK) + 1
        at_every_byte = np.ndarray(shape, uuids.dtype, text, strides=(length, 1))
        at_every_byte[:, self.blanks] = uuids.take(rows.take(self.bins, axis=1))
        return text


def render(index: Index, answer: Answer, form: ReplyFormat) -> bytes:
    if not answer.batches:
        return _OPENING + b"]" + _MIDDLE + _CLOSING
    templates: dict[Packing, _Template] = {}
    requests, suppliers = [], []
    for packing, rows, _ in answer.batches:
        if packing not in templates:
            templates[packing] = _template(answer.plan, packing, form)
        requests.append(templates[packing].filled(index.uuids, rows))
        suppliers.append(rows.take(templates[packing].suppliers, axis=1).ravel())
    summaries = _summaries(index, answer.plan, np.concatenate(suppliers), form)
    # Each piece brings its own comma, so that these megabytes are copied only once.
    requests[-1][-1:], summaries[-1] = b"]", summaries[-1][:-1]
    return b"".join([_OPENING, *requests, _MIDDLE, *summaries, _CLOSING])


def _template(plan: Plan, packing: Packing, form: ReplyFormat) -> _Template:
    amounts: dict[int, dict[str, int]] = {}
    mappings: dict[str, dict[int, None]] = {}
    for pick, target in zip(plan.picks, packing, strict=True):
        mappings.setdefault(pick.suffix, {})[target] = None
        for name, amount in pick.resources.items():
            taken = amounts.setdefault(target, {})
            taken[name] = taken.get(name, 0) + amount

    entry, whole = (
        (b'"%b":{"resources":%b}', b'{"allocations":{%b}')
        if form.keyed_allocations
        else (b'{"resource_provider":{"uuid":"%b"},"resources":%b}', b'{"allocations":[%b]')
    )
    text = whole % b",".join(entry % (_BLANK, orjson.dumps(taken)) for taken in amounts.values())
    bins = list(amounts)
    if form.mappings:
        blank = orjson.Fragment(b'"%b"' % _BLANK)
        text += b',"mappings":' + orjson.dumps({s: [blank] * len(t) for s, t in mappings.items()})
        bins += [target for targets in mappings.values() for target in targets]
    blanks = [match.start() for match in re.finditer(_BLANK, text)]
    return _Template(text + b"},", blanks, bins, list(amounts))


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
        joined = b"".join(index.summaries.take(forest.members_of(tree)).tolist())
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
    return b'"%b":%b,' % (provider.uuid.encode(), orjson.dumps(summary))
