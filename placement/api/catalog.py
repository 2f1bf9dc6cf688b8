"""Every operation: the `routes` of each module in `standard` and `ext`."""

import functools
import importlib
import pkgutil

from oslo_policy import policy

from placement.api import ext, standard
from placement.api.policy import Policy, shared_defaults
from placement.api.routes import Operation
from placement.api.rules import Rule
from placement.conf.loading import load


@functools.cache
def operations() -> list[Operation]:
    modules = (
        importlib.import_module(module.name)
        for package in (standard, ext)
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    )
    return [op for module in modules if "routes" in vars(module) for op in module.routes.operations]


def is_extension(operation: Operation) -> bool:
    return operation.handler.__module__.startswith(ext.__name__)


def policy_defaults() -> list[policy.RuleDefault]:
    guarded: dict[Rule, list[Operation]] = {}
    for operation in operations():
        if operation.rule:
            guarded.setdefault(operation.rule, []).append(operation)
    return shared_defaults() + [
        policy.DocumentedRuleDefault(
            rule.name,
            rule.default,
            " ".join(dict.fromkeys(operation.summary for operation in group)),
            [{"method": op.method, "path": op.path_template} for op in group],
            scope_types=["project"],
        )
        for rule, group in guarded.items()
    ]


def configured_enforcer() -> policy.Enforcer:
    """For oslo.policy's tools."""
    return Policy(load(), policy_defaults()).enforcer
