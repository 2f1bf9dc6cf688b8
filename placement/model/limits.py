"""The bounds on a request. Each field is an option of `[limits]`, with this help."""

from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")

PAGE_BYTES = 8 * 2**20
"""A page of a list ends with the item at which its stored text reaches this."""


class ShortPage(list[T]):
    """Fewer items than were asked for, because they are large. More follow."""


def _limit(default: int, meaning: str) -> int:
    return field(default=default, metadata={"help": meaning})


@dataclass(frozen=True, slots=True)
class Limits:
    max_body_bytes: int = _limit(64 * 2**20, "Size of a request body.")
    max_small_body_bytes: int = _limit(
        2 * 2**20, "Size of a request body, except on the routes that write or audit in bulk."
    )
    max_body_values: int = _limit(
        2_500_000, "Values in a request body, counted by its commas and opening brackets."
    )
    max_apply_size: int = _limit(
        1_600_000,
        "Size of an apply: 8 for each provider, 5 for each inventory, and 1 for each trait or "
        "membership. Each unit may take about 500 bytes of memory.",
    )
    max_query_bytes: int = _limit(256 * 2**10, "Size of a query string.")
    max_json_depth: int = _limit(100, "Nesting of arrays and objects in a request body.")
    max_query_groups: int = _limit(
        256, "Request groups in a query. Also its resource classes, and its same_subtree rules."
    )
    max_tree_depth: int = _limit(32, "Levels in a tree of providers, the root included.")
    max_search_steps: int = _limit(
        3_000_000, "Work that one search may do. A step takes about a microsecond."
    )
    max_plan_steps: int = _limit(
        15_000_000,
        "Work that one plan may do. A drain and a plan to make room get a fifth of it.",
    )
    max_answer_picks: int = _limit(
        300_000,
        "Size of an answer: its candidates times the providers picked for each, which is one "
        "for each suffixed group and one for each class of the unsuffixed group.",
    )
