"""`placement-status`."""

import sys
import textwrap
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from oslo_config import cfg

from placement.cli.display import print_json
from placement.cli.management.oslo_command import (
    Failed,
    Subcommands,
    add_command,
    explained,
    print_grid,
    run,
)
from placement.errors import SetupError, listed

_TITLE = "Upgrade Check Results"
_MEND = "Run `placement-manage db online_data_migrations`."
_UNEXPECTED = 255
_HELP = """\
exit status: 0 success, 1 a warning, 2 a failure, 255 the checks could not be run.

example:
  placement-status --config-file /etc/placement/placement.conf upgrade check --json
"""


class _Result(IntEnum):
    SUCCESS = 0
    WARNING = 1
    FAILURE = 2


class _Check(NamedTuple):
    check: str
    result: _Result
    details: str | None


def main(arguments: Sequence[str] | None = None) -> int:
    summary = "Check that the service is ready to be started or upgraded."
    arguments = sys.argv[1:] if arguments is None else arguments
    return run("placement-status", summary, _add_commands, arguments)


def _add_commands(commands: Subcommands) -> None:
    parser = add_command(commands, "upgrade", _upgrade, "Check the data and the policy.", _HELP)
    parser.add_argument("step", choices=["check"])
    parser.add_argument("--json", action="store_true", help="print JSON, not a table")


def _upgrade(conf: cfg.ConfigOpts) -> int:
    from placement.conf.database import expect_connection

    expect_connection(conf)
    try:
        checks = [*_check_data(conf), _check_policy(conf)]
    except Exception as error:
        raise Failed(explained(error), _UNEXPECTED) from error
    if conf.command.json:
        print_json({"name": _TITLE, "checks": [check._asdict() for check in checks]})
    else:
        print_grid([[_TITLE]], *map(_block, checks))
    return int(max(check.result for check in checks))


def _check_data(conf: cfg.ConfigOpts) -> list[_Check]:
    from placement.cli.management.upkeep import configured_database
    from placement.store import integrity
    from placement.store.db import schema

    with configured_database(conf) as database:
        schema.expect_current(database.engine)
        providers = listed(database.read(integrity.misrooted), 3)
        consumers = listed(database.read(integrity.incomplete_consumers), 3)
    return [
        _outcome(
            "Missing Root Provider IDs",
            _Result.FAILURE,
            providers and f"These providers do not name their root: {providers}. {_MEND}",
        ),
        _outcome(
            "Incomplete Consumers",
            _Result.WARNING,
            consumers and f"These consumers have allocations but no record: {consumers}. {_MEND}",
        ),
    ]


def _check_policy(conf: cfg.ConfigOpts) -> _Check:
    from oslo_utils import fileutils

    from placement.api import catalog
    from placement.api.policy import Policy

    problem = None
    try:
        Policy(conf, catalog.policy_defaults())
        path = conf.find_file(conf.oslo_policy.policy_file)
        if path and fileutils.is_json(path):
            problem = f"{path} is JSON. Convert it with oslopolicy-convert-json-to-yaml."
    except SetupError as error:
        problem = str(error)
    return _outcome("Policy File JSON to YAML Migration", _Result.FAILURE, problem)


def _outcome(name: str, if_tripped: _Result, problem: str | None) -> _Check:
    return _Check(name, if_tripped if problem else _Result.SUCCESS, problem or None)


def _block(check: _Check) -> list[list[str]]:
    details = textwrap.wrap(
        f"Details: {check.details}",
        76,
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    lines = [f"Check: {check.check}", f"Result: {check.result.name.title()}", *details]
    return [[line] for line in lines]
