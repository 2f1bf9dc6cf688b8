"""Whether demands could be met if they might be split: a maximum flow."""

from collections.abc import Mapping, Sequence

from placement.model.limits import Budget
from placement.model.packing import Options


def can_flow(demands: Mapping[Options, int], room: Sequence[int], budget: Budget) -> bool:
    """`demands` gives, for a set of bins, the amount that must go somewhere among them."""
    spare = list(room)
    flows: dict[int, dict[Options, int]] = {}
    for options, amount in demands.items():
        budget.spend(len(options))
        for target in options:
            if amount and (moved := min(amount, spare[target])) > 0:
                flows.setdefault(target, {})[options] = moved
                spare[target] -= moved
                amount -= moved
        while amount:
            moved = _augment(options, amount, spare, flows, budget)
            if not moved:
                return False
            amount -= moved
    return True


def _augment(
    source: Options,
    amount: int,
    spare: list[int],
    flows: dict[int, dict[Options, int]],
    budget: Budget,
) -> int:
    """Make room for up to `amount` by pushing earlier demands along a shortest path."""
    pushed_from: dict[Options, int | None] = {source: None}
    entered_by: dict[int, Options] = {}
    queue = [source]
    for options in queue:
        budget.spend(len(options))
        for target in options:
            if target in entered_by:
                continue
            entered_by[target] = options
            if spare[target] > 0:
                moves: list[tuple[Options, int | None, int]] = []
                step: int | None = target
                while step is not None:
                    mover = entered_by[step]
                    moves.append((mover, pushed_from[mover], step))
                    step = pushed_from[mover]
                held = (flows[old][mover] for mover, old, _ in moves if old is not None)
                moved = min(amount, spare[target], *held)
                spare[target] -= moved
                for mover, old, new in moves:
                    into = flows.setdefault(new, {})
                    into[mover] = into.get(mover, 0) + moved
                    if old is not None:
                        flows[old][mover] -= moved
                return moved
            for other, flow in flows.get(target, {}).items():
                if flow and other not in pushed_from:
                    pushed_from[other] = target
                    queue.append(other)
    return 0
