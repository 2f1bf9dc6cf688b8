"""An answer as JSON, joined from templates and from summaries that are already serialised."""

from collections.abc import Collection, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from placement.engine.arrays import Numbers, distinct
from placement.engine.candidates.search import Answer, Batch, search
from placement.engine.filter.query import CompiledQuery
from placement.engine.index.index import Index
from placement.model.candidates import Candidates, ReplyFormat
from placement.model.claim import Strategy
from placement.model.limits import Limits
from placement.model.packing import Packing
from placement.model.provider import ProviderState
from placement.model.queries.query import Query

_OPENING, _MIDDLE, _CLOSING = b'{"allocation_requests":[', b',"provider_summaries":{', b"}}"
_BLANK = b"\0" * 36  # JSON never has this byte.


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


def find_candidates(
    index: Index,
    query: Query,
    limits: Limits,
    form: ReplyFormat,
    shuffler: Random | None = None,
    strategy: Strategy | None = None,
    varied: bool = False,
) -> Candidates:
    answer = search(index, query, limits, shuffler, strategy, varied)
    return Candidates(render(index, answer, form), answer.count, answer.truncated)


def render(index: Index, answer: Answer, form: ReplyFormat) -> bytes:
    if not answer.batches:
        return _OPENING + b"]" + _MIDDLE + _CLOSING
    templates: dict[Packing, _Template] = {}
    requests, suppliers = [], []
    for packing, rows, *_ in answer.batches:
        if packing not in templates:
            templates[packing] = _template(answer.compiled, packing, form)
        requests.append(templates[packing].filled(index.uuids, rows))
        suppliers.append(rows.take(templates[packing].suppliers, axis=1).ravel())
    if answer.ranked and len(requests) > 1:
        requests = [_by_rank(requests, answer.batches)]
    summaries = _summaries(index, answer.compiled, np.concatenate(suppliers), form)
    # Each piece brings its own comma, so that these megabytes are copied only once.
    requests[-1][-1:], summaries[-1] = b"]", summaries[-1][:-1]
    return b"".join([_OPENING, *requests, _MIDDLE, *summaries, _CLOSING])


def _by_rank(texts: Sequence[bytearray], batches: Sequence[Batch]) -> bytearray:
    """The candidates of all batches: each host's first, best host first, and then the others."""
    counts = [len(batch.rows) for batch in batches]
    lengths = np.repeat([len(text) // n for text, n in zip(texts, counts, strict=True)], counts)
    turns = np.repeat([batch.turn for batch in batches], counts)
    order = np.lexsort((np.concatenate([batch.positions for batch in batches]), turns))
    whole, ends = b"".join(texts), lengths.cumsum().take(order)
    spans = zip((ends - lengths.take(order)).tolist(), ends.tolist(), strict=True)
    return bytearray().join([whole[start:end] for start, end in spans])


def _template(compiled: CompiledQuery, packing: Packing, form: ReplyFormat) -> _Template:
    amounts: dict[int, dict[str, int]] = {}
    mappings: dict[str, dict[int, None]] = {}
    for pick, target in zip(compiled.picks, packing, strict=True):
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
    blanks = [text.find(_BLANK)]
    for _ in bins[1:]:
        blanks.append(text.find(_BLANK, blanks[-1] + len(_BLANK)))
    return _Template(text + b"},", blanks, bins, list(amounts))


def _summaries(
    index: Index, compiled: CompiledQuery, suppliers: Numbers, form: ReplyFormat
) -> list[bytes]:
    forest = index.forest
    if not form.whole_trees:
        asked = {name for pick in compiled.picks for name in pick.resources}
        states = map(index.state, forest.rows[distinct(forest.place[suppliers])].tolist())
        return [_summary(s, form, s.inventories if form.all_classes else asked) for s in states]
    # Ranked hosts are in no order, and `distinct` is quick only on what is nearly sorted.
    trees = distinct(np.sort(forest.tree_of.take(suppliers)))
    roots = forest.roots.take(trees)
    # A tree's summaries are kept in one piece, since a reply costs more by the piece than by size.
    for tree in trees[~index.summarised.take(roots)].tolist():
        rows = forest.members_of(tree).tolist()
        parts = [_summary(state, form, state.inventories) for state in map(index.state, rows)]
        index.summaries[rows[0]], index.summarised[rows[0]] = b"".join(parts), True
    summaries: list[bytes] = index.summaries.take(roots).tolist()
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
