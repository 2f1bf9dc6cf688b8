"""The names of policy rules, and their defaults."""

from typing import NamedTuple

from placement.model.names import Role

ADMIN_OR_SERVICE = "rule:admin_or_service_api"
PROJECT_READER_TOO = "rule:admin_or_project_reader_or_service_api"
ADMIN_ONLY = "rule:admin_api"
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

    def or_for(self, check: str) -> "Rule":
        """The same rule, whose default also lets in those who pass `check`."""
        return self._replace(default=f"{self.default} or {check}")


MONITOR, ANY_TEAM = f"role:{Role.MONITOR}", f"role:{Role.TEAM}"

EXT_READ = Rule("ext:read").or_for(MONITOR)
EXT_RESHAPE = Rule("ext:reshape")
EXT_TEAM = Rule("ext:team", f"{ANY_TEAM} and project_id:%(project_id)s")
OWN_TEAM = f"rule:{EXT_TEAM.name}"
EXT_OPERATE = Rule("ext:claims:operate").or_for(f"not {ANY_TEAM}")
EXT_ANY_PRIORITY = Rule("ext:any_priority")

# Rules that belong to no one route, with their descriptions.
SHARED_RULES = {
    EXT_READ: "Every /ext route that only reads.",
    EXT_RESHAPE: "Let /ext/apply move allocations.",
    EXT_TEAM: "A team, on the routes of its own project's claims, consumers and quota.",
    EXT_OPERATE: "Of those who may claim: move, reserve, name a claim and use a disabled host.",
    EXT_ANY_PRIORITY: "Give a priority above 0 where no quota has a max_priority.",
}


def ext_reading(name: str) -> Rule:
    """For a route that writes nothing, so that one line of policy opens them all."""
    return Rule(f"ext:{name}", f"rule:{EXT_READ.name}")


def ext_writing(name: str) -> Rule:
    return Rule(f"ext:{name}")
