"""Who may call what, by oslo.policy."""

import logging
import operator
import threading
from collections.abc import Collection, Iterable, Mapping

from oslo_config import cfg
from oslo_context.context import RequestContext
from oslo_policy import policy

from placement.api import policy_checks, policy_files
from placement.api.rules import SHARED_RULES, Rule
from placement.model.errors import Forbidden, SetupError
from placement.model.text import one_line

LOG = logging.getLogger(__name__)

_DECISIONS_KEPT = 4096
_LONGEST_QUESTION = 2000
# What `enforce_new_defaults = false` falls back on. Existing files use this odd name.
_OLD_ADMIN_RULE = "rule:admin_api"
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
# Each is an attribute of the context too, which is several times as quick to read.
_credentials = operator.attrgetter(*policy_checks.CREDENTIALS)


def shared_defaults() -> list[policy.RuleDefault]:
    """The rules that routes' rules refer to."""
    before_roles = policy.DeprecatedRule(
        _OLD_ADMIN_RULE,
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


class _Rules:
    """One version of the rules. It remembers its decisions, unless a check asks elsewhere."""

    def __init__(self, conf: cfg.ConfigOpts, checks: dict[str, str]) -> None:
        self._enforcer = policy.Enforcer(conf, rules=policy.Rules.from_dict(checks), use_conf=False)
        self._may_remember = all(map(policy_checks.is_self_contained, checks.values()))
        self._decisions: dict[str, bool] = {}

    def allow(self, name: str, target: Mapping[str, str | None], caller: RequestContext) -> bool:
        question = repr((name, target, _credentials(caller)))
        allowed = self._decisions.get(question)
        if allowed is None:
            allowed = bool(self._enforcer.enforce(name, target, dict(caller.to_policy_values())))
            if self._may_remember and len(question) <= _LONGEST_QUESTION:
                if len(self._decisions) >= _DECISIONS_KEPT:
                    self._decisions = {}
                self._decisions[question] = allowed
        return allowed


class Policy:
    """Follows edits of the files. One that cannot be used leaves the rules as they were."""

    def __init__(self, conf: cfg.ConfigOpts, defaults: Iterable[policy.RuleDefault]) -> None:
        self._conf, self._defaults = conf, list(defaults)
        self._lock = threading.Lock()
        self._files = policy_files.Watch(conf)
        self._versions = self._files.versions()
        self._in_force = self._load(self._versions)
        _warn_if_missing(conf)

    @property
    def enforcer(self) -> policy.Enforcer:
        """One that reads the files by itself, as oslo.policy's tools expect."""
        enforcer = policy.Enforcer(self._conf)
        enforcer.suppress_default_change_warnings = True
        enforcer.register_defaults(self._defaults)
        enforcer.load_rules()
        return enforcer

    def authorize(
        self, rule: Rule, caller: RequestContext, target: Mapping[str, str | None] | None = None
    ) -> None:
        """Without a `target`, it is the caller's own project and user."""
        refusal = f"Policy does not allow {rule.name} to be performed"
        if caller.system_scope or caller.domain_id:
            raise Forbidden(f"{refusal}: it needs a project-scoped token.")
        if target is None:
            target = {"project_id": caller.project_id, "user_id": caller.user_id}
        try:
            allowed = self._current().allow(rule.name, target, caller)
        except Exception as error:  # Such as an http: check whose server is down.
            LOG.error("Cannot apply the policy rule %s: %s", rule.name, one_line(error))
            raise Forbidden(f"{refusal}: its check failed, as the service's log shows.") from None
        if not allowed:
            raise Forbidden(f"{refusal}.")

    def _current(self) -> _Rules:
        with self._lock:
            if (versions := self._files.versions()) != self._versions:
                self._versions = versions
                try:
                    self._in_force = self._load(versions)
                except SetupError as error:
                    LOG.error("%s The rules from before this edit still apply.", error)
            return self._in_force

    def _load(self, paths: Collection[str]) -> _Rules:
        entries: dict[str, policy_checks.Entry] = {}
        for path in paths:
            own: dict[str, policy_checks.Entry] = {}
            for name, entry in policy_files.read(path):
                if name in own:
                    LOG.warning("%s: this replaces %s.", entry.place, own[name].place)
                own[name] = entry
            entries |= own
        written = {name: entry.check for name, entry in entries.items()}
        checks = {
            rule.name: self._default_check(rule, written) for rule in self._defaults
        } | written
        fallback = self._conf.oslo_policy.policy_default_rule
        policy_checks.expect_no_loop(checks, fallback, ", ".join(paths))
        real = {fallback, _OLD_ADMIN_RULE, *(rule.name for rule in self._defaults)}
        for doubt in policy_checks.doubts(entries, real):
            LOG.warning("%s", doubt)
        return _Rules(self._conf, checks)

    def _default_check(self, rule: policy.RuleDefault, written: Mapping[str, str]) -> str:
        if not (old := rule.deprecated_rule):
            return rule.check_str
        if written.get(old.name, old.check_str) not in (old.check_str, f"rule:{rule.name}"):
            return written[old.name]
        if self._conf.oslo_policy.enforce_new_defaults:
            return rule.check_str
        return f"{rule.check_str} or {old.check_str}"


def _warn_if_missing(conf: cfg.ConfigOpts) -> None:
    name = conf.oslo_policy.policy_file
    if conf.find_file(name):
        return
    named = conf.get_location("policy_file", "oslo_policy")
    if named and named.location.is_user_controlled:
        LOG.warning("There is no policy file %s, so the default rules apply.", name)
    elif older := conf.find_file("policy.json"):  # oslo.policy used to fall back on it.
        LOG.warning("%s is not read, so the default rules apply. Rename it to %s.", older, name)
