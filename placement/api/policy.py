"""Who may call what, by oslo.policy."""

import threading
from collections.abc import Iterable, Mapping

from oslo_config import cfg
from oslo_context.context import RequestContext
from oslo_policy import policy

from placement.api.rules import SHARED_RULES, Rule
from placement.model.errors import Forbidden

_PROJECT_READER = "role:reader and project_id:%(project_id)s"
_BASE_RULES = {
    "service_api": ("role:service", "Other services."),
    "admin_or_service_api": ("role:admin or role:service", "The default of most routes."),
    "project_reader_api": (_PROJECT_READER, "Readers of the project in question."),
    "admin_or_project_reader_or_service_api": (
        "role:admin or rule:project_reader_api or role:service",
        "The default of GET /usages.",
    ),
}


def shared_defaults() -> list[policy.RuleDefault]:
    """The rules that routes' rules refer to."""
    # What `enforce_new_defaults = false` falls back on. Existing files use this odd name.
    before_roles = policy.DeprecatedRule(
        "rule:admin_api",
        "role:admin",
        deprecated_reason="The service and reader roles need not be admins.",
        deprecated_since="Wallaby",
    )
    return [
        policy.RuleDefault("admin_api", "role:admin", "Administrators."),
        *(
            policy.RuleDefault(name, check, description, deprecated_rule=before_roles)
            for name, (check, description) in _BASE_RULES.items()
        ),
        *(
            policy.RuleDefault(rule.name, rule.default, description, scope_types=["project"])
            for rule, description in SHARED_RULES.items()
        ),
    ]


class Policy:
    def __init__(self, conf: cfg.ConfigOpts, defaults: Iterable[policy.RuleDefault]) -> None:
        self.enforcer = policy.Enforcer(conf)
        self.enforcer.suppress_default_change_warnings = True
        self.enforcer.register_defaults(list(defaults))
        self.enforcer.load_rules()
        # While the enforcer reloads an edited file, another thread would see half the rules.
        self._lock = threading.Lock()

    def authorize(
        self, rule: Rule, caller: RequestContext, target: Mapping[str, str | None] | None = None
    ) -> None:
        """Without a `target`, it is the caller's own project and user."""
        refusal = f"Policy does not allow {rule.name} to be performed"
        if caller.system_scope or caller.domain_id:
            raise Forbidden(f"{refusal}: it needs a project-scoped token.")
        if target is None:
            target = {"project_id": caller.project_id, "user_id": caller.user_id}
        with self._lock:
            allowed = self.enforcer.enforce(rule.name, target, dict(caller.to_policy_values()))
        if not allowed:
            raise Forbidden(f"{refusal}.")
