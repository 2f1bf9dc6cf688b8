"""Turning what the peer stored as it was written into UUIDs and names that the API accepts."""

import itertools
import re
import uuid
from collections.abc import Container, Iterable

from placement.model.names import CUSTOM_PREFIX, canonical_uuid

# Any fixed value: it makes a dry run and the import invent the same UUIDs.
_INVENTED = uuid.UUID("0c1e5f0a-7a52-4d0b-9a55-6f3b8d2c4e91")
# With fewer digits, a shared beginning could be chance.
_CUT_SHORT = re.compile(r"[0-9a-f]{16,31}")


def invented_uuid(seed: object) -> str:
    return str(uuid.uuid5(_INVENTED, repr(seed)))


def aggregate_uuids(spellings: Iterable[str | None]) -> dict[str | None, str]:
    """The UUID that each stands for.

    MySQL cut spellings such as `{...}` to 36 characters. One of those joins the aggregate that
    begins so, if there is just one, and is otherwise filled up with zeros.
    """
    whole = {text: canonical_uuid(text or "") for text in spellings}
    meant = {text: found for text, found in whole.items() if found}
    known = {found.replace("-", "") for found in meant.values()}
    for text in sorted(whole.keys() - meant.keys(), key=lambda text: -len(_digits(text))):
        if _CUT_SHORT.fullmatch(digits := _digits(text)):
            like = [other for other in known if other.startswith(digits)]
            full = like[0] if len(like) == 1 else digits.ljust(32, "0")
            known.add(full)
            meant[text] = str(uuid.UUID(full))
        else:
            meant[text] = invented_uuid(("aggregate", text))
    return meant


def custom_name(name: str) -> str:
    rest = re.sub(r"[^A-Z0-9_]", "_", name.strip().upper()).removeprefix(CUSTOM_PREFIX)
    return CUSTOM_PREFIX + (rest or "_")


def unused(name: str, taken: Container[str], longest: int) -> str:
    """`name`, or else `name_2` and so on."""
    endings = itertools.chain([""], (f"_{number}" for number in itertools.count(2)))
    tries = (name[: longest - len(ending)] + ending for ending in endings)
    return next(candidate for candidate in tries if candidate not in taken)


def _digits(text: str | None) -> str:
    return re.sub(r"urn:|uuid:|[-{}]", "", (text or "").lower())
