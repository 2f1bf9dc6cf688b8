"""The names of policy rules, and their defaults."""

from typing import NamedTuple

ADMIN_OR_SERVICE = "rule:admin_or_service_api"
PROJECT_READER_TOO = "rule:admin_or_project_reader_or_service_api"
SERVICE_ONLY = "rule:service_api"


class Rule(NamedTuple):
    short_name: str
    default: str = ADMIN_OR_SERVICE

    @property
    def name(self) -> str:
        return f"placement:{self.short_name}"

    @property
    def is_extension(self) -> bool:
        return self.short_name.startswith("ext:")


EXT_READ = Rule("ext:read")
EXT_RESHAPE = Rule("ext:reshape")

# Rules that belong to no one route, with their descriptions.
SHARED_RULES = {
    EXT_READ: "Every /ext route that only reads.",
    EXT_RESHAPE: "Let /ext/apply move allocations.",
}


def ext_reading(name: str) -> Rule:
    """For a route that writes nothing, so that one line of policy opens them all."""
    return Rule(f"ext:{name}", f"rule:{EXT_READ.name}")


def ext_writing(name: str) -> Rule:
    return Rule(f"ext:{name}")
