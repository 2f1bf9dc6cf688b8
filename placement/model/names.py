"""How UUIDs, resource classes, traits, roles and tokens are spelt."""

import re
from collections.abc import Iterable
from enum import StrEnum

SHARING_TRAIT = "MISC_SHARES_VIA_AGGREGATE"
DISABLED_TRAIT = "COMPUTE_STATUS_DISABLED"
CUSTOM_PREFIX = "CUSTOM_"
RESERVED_PREFIX = "CUSTOM_RESERVED_"
NAME_PATTERN = "^[A-Z0-9_]+$"
CUSTOM_NAME_PATTERN = "^CUSTOM_[A-Z0-9_]+$"
LONGEST_NAME = 255
LONGEST_PROVIDER_NAME = 200
# It tells our own tokens from those of Keystone.
TOKEN_PREFIX = "placement-token-"

CANONICAL_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_HEX_DIGITS = re.compile(r"[0-9a-f]{32}")


class Role(StrEnum):
    """Those that one of our own tokens may have."""

    ADMIN = "admin"
    SERVICE = "service"
    MONITOR = "placement_monitor"
    TEAM = "placement_team"


def canonical_uuid(text: str) -> str | None:
    """The usual spelling of a UUID in any case, with any hyphens, braces or `urn:uuid:`."""
    if CANONICAL_UUID.fullmatch(text):
        return text
    digits = text.lower().removeprefix("urn:").removeprefix("uuid:").strip("{}").replace("-", "")
    if not _HEX_DIGITS.fullmatch(digits):
        return None
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"


def is_custom(name: str) -> bool:
    return name.startswith(CUSTOM_PREFIX)


def is_valid_custom_name(name: str) -> bool:
    return len(name) <= LONGEST_NAME and re.fullmatch(CUSTOM_NAME_PATTERN, name) is not None


def reserved_trait(name: str) -> str:
    """The trait of a named claim."""
    return RESERVED_PREFIX + name.upper()


def is_storable(text: str) -> bool:
    """PostgreSQL cannot hold NUL, so no database is given it."""
    return "\0" not in text


def standard_first(names: Iterable[str]) -> tuple[str, ...]:
    """The order in which traits are shown."""
    return tuple(sorted(sorted(names), key=is_custom))
