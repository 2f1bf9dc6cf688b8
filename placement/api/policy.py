"""Who may call what, by oslo.policy."""

import contextlib
import logging
import re
import threading
import time
from collections.abc import Collection, Iterable, Mapping

from oslo_config import cfg
from oslo_context.context import RequestContext
from oslo_policy import policy

from placement.api import policy_checks
from placement.api.policy_checks import Entry
from placement.api.rules import SHARED_RULES, Rule
from placement.errors import Forbidden, SetupError, listed
from placement.text.spelling import one_line

LOG = logging.getLogger(__name__)

_Target = Mapping[str, str | None]

# Searching for the files takes a quarter as long as a small read.
_SECONDS_BETWEEN_LOOKS = 0.1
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


class _Decisions:
    """Asks the enforcer, and remembers its answers unless a check asks another server."""

    def __init__(self, enforcer: policy.Enforcer, entries: Collection[Entry]) -> None:
        self._enforcer = enforcer
        self._may_remember = all(map(policy_checks.is_self_contained, entries))
        negates = any(word.lower() == "not" for entry in entries for word in entry.words)
        self.targets_only_admit = self._may_remember and not negates
        """Whether a caller who passes a rule without a target passes it with any."""
        self._known: dict[str, bool] = {}
        self.targeted = policy_checks.using(enforcer.rules, policy_checks.may_read_target)

    def allow(self, name: str, target: _Target, caller: RequestContext) -> bool:
        credentials = {key: getattr(caller, key) for key in policy_checks.CREDENTIALS}
        question = repr((name, target, *credentials.values()))
        if (allowed := self._known.get(question)) is None:
            allowed = bool(self._enforcer.enforce(name, target, credentials))
            if len(self._known) >= _DECISIONS_KEPT:
                self._known = {}
            if self._may_remember and len(question) <= _LONGEST_QUESTION:
                self._known[question] = allowed
        return allowed


class Policy:
    """Follows edits of the files. One that cannot be used leaves the rules as they were.

    oslo.policy finds, reads and watches them. Requests are decided by a copy of its rules, which
    is checked before it takes effect.
    """

    def __init__(self, conf: cfg.ConfigOpts, defaults: Iterable[policy.RuleDefault]) -> None:
        self._conf, self._defaults = conf, list(defaults)
        self._lock = threading.Lock()
        self._next_look, self._problem = 0.0, ""
        self._in_force = self._load()
        _warn_if_missing(conf)

    def authorize(self, rule: Rule, caller: RequestContext, target: _Target | None = None) -> None:
        """Without a `target` there is none under `/ext`, and elsewhere it is the caller's own."""
        refusal = f"Policy does not allow {rule.name} to be performed"
        if caller.system_scope or caller.domain_id:
            raise Forbidden(f"{refusal}: it needs a project-scoped token.")
        if target is None:
            own = {"project_id": caller.project_id, "user_id": caller.user_id}
            target = {} if rule.is_extension else own
        try:
            allowed = self._current().allow(rule.name, target, caller)
        except Exception as error:  # Such as an http: check whose server is down.
            LOG.error("Cannot apply the policy rule %s: %s", rule.name, one_line(error))
            raise Forbidden(f"{refusal}: its check failed, as the service's log shows.") from None
        if not allowed:
            raise Forbidden(f"{refusal}.")

    def allows(self, rule: Rule, caller: RequestContext, target: _Target) -> bool:
        with contextlib.suppress(Forbidden):
            self.authorize(rule, caller, target)
            return True
        return False

    def depends_on_target(self, rule: Rule, caller: RequestContext) -> bool:
        """If not, there is no need to ask the database whose data a request is about."""
        decisions = self._current()
        if rule.name not in decisions.targeted:
            return False
        return not (decisions.targets_only_admit and self.allows(rule, caller, {}))

    def _current(self) -> _Decisions:
        with self._lock:
            if (now := time.monotonic()) >= self._next_look:
                self._next_look = now + _SECONDS_BETWEEN_LOOKS
                try:
                    if self._has_reloaded():
                        self._in_force, self._problem = self._load(), ""
                except SetupError as error:
                    if str(error) != self._problem:
                        LOG.error("%s The rules from before this edit still apply.", error)
                    self._problem = str(error)
            return self._in_force

    def _has_reloaded(self) -> bool:
        before = self.enforcer.rules
        try:
            self.enforcer.load_rules()
        except Exception as error:  # What a file can make it raise is of every kind.
            files = [self._conf.oslo_policy.policy_file, *self._conf.oslo_policy.policy_dirs]
            found = " or ".join(filter(None, map(self._conf.find_file, files)))
            raise SetupError(
                f"{found} cannot be used: {one_line(error)}. A policy file is YAML in UTF-8, with "
                'lines like "placement:usages": "role:admin".'
            ) from None
        return self.enforcer.rules is not before

    def _load(self) -> _Decisions:
        # A new one, since an enforcer looks for its file only until it has found one.
        self.enforcer = policy.Enforcer(self._conf)
        self.enforcer.suppress_default_change_warnings = self.enforcer.skip_undefined_check = True
        self.enforcer.register_defaults(self._defaults)
        self._has_reloaded()
        fallback = self._conf.oslo_policy.policy_default_rule
        rules = policy.Rules(self.enforcer.rules, fallback)
        defaults = self.enforcer.registered_rules
        entries = {name: policy_checks.entry(r) for name, r in self.enforcer.file_rules.items()}
        real = {fallback, _OLD_ADMIN_RULE, *defaults}
        policy_checks.expect_no_hidden_opening(entries, real, rules)
        for doubt in policy_checks.doubts(entries, real, rules):
            LOG.warning("%s", doubt)
        _warn_if_only_seemingly_scoped(defaults, rules)
        enforcer = policy.Enforcer(self._conf, rules=rules, use_conf=False)
        return _Decisions(enforcer, entries.values())


def _warn_if_only_seemingly_scoped(names: Iterable[str], rules: policy.Rules) -> None:
    scoped = policy_checks.using(rules, policy_checks.names_target)
    standard = (name for name in names if re.match("placement:(?!ext:|usages$)", name))
    if found := listed(name for name in standard if name in scoped):
        LOG.warning(
            "These rules do not keep one project from another's data, since the standard routes "
            "other than /usages check a caller against the caller's own project: %s.",
            found,
        )


def _warn_if_missing(conf: cfg.ConfigOpts) -> None:
    name = conf.oslo_policy.policy_file
    if conf.find_file(name):
        return
    named = conf.get_location("policy_file", "oslo_policy")
    if named and named.location.is_user_controlled:
        LOG.warning("There is no policy file %s, so the default rules apply.", name)
    elif older := conf.find_file("policy.json"):  # oslo.policy used to fall back on it.
        LOG.warning("%s is not read, so the default rules apply. Rename it to %s.", older, name)
