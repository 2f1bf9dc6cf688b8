"""Finding and reading the configuration, and logging as it says."""

import logging
import os
import sys
from collections.abc import Sequence
from typing import Any

from oslo_config import cfg
from oslo_context.context import RequestContext
from oslo_log import log
from oslo_policy import opts as policy_options

from placement.conf import checking, ini
from placement.conf.options import OPTIONS
from placement.model.errors import SetupError
from placement.model.text import one_line

LOG = logging.getLogger(__name__)


class Configuration(cfg.ConfigOpts):
    doubts: Sequence[str] = ()
    """Likely mistakes, kept until there is a log to write them to."""

    def _validate_cli_options(self, namespace: object) -> None:
        """oslo.config would end the process here. `checking` says what is wrong, and where."""


def load(
    config_files: Sequence[str] | None = None,
    arguments: Sequence[str] = (),
    commands: cfg.SubCommandOpt | None = None,
    prog: str = "placement-api",
    **usage: Any,
) -> Configuration:
    """Without `config_files`, use `$OS_PLACEMENT_CONFIG_DIR`, or else search the usual places.

    With an empty list, read no file. `arguments` are oslo's command-line flags, such as `--debug`,
    and then one of `commands`. The search also takes a file named after `prog`.
    """
    if config_files is None and (folder := os.environ.get("OS_PLACEMENT_CONFIG_DIR")):
        config_files = [os.path.join(folder, "placement.conf")]
    conf = Configuration()
    for section, options in OPTIONS.items():
        conf.register_opts(options, None if section == "DEFAULT" else section)
    log.register_options(conf)
    policy_options.set_defaults(conf)
    if commands:
        conf.register_cli_opt(commands)
    names = {name for options in checking.known_options().values() for name in options}
    files = None if config_files is None else list(config_files)
    if files == []:
        usage["default_config_dirs"] = []
    with ini.recorded(names) as settings:
        try:
            conf(list(arguments), "placement", prog, default_config_files=files, **usage)
        except cfg.Error as error:
            raise SetupError(one_line(error)) from None
    settings += checking.from_environment()
    checking.expect_valid(conf, settings)
    conf.doubts = checking.doubts(settings)
    return conf


def start_logging(conf: Configuration) -> None:
    logging.getLogger("alembic").setLevel(logging.WARNING)  # `default_log_levels` may raise it.
    try:
        log.setup(conf, "placement")
    except Exception as error:  # It opens files, and imports whatever the options name.
        raise SetupError(f"Cannot start logging: {one_line(error)}") from None
    _expect_usable_formats()
    if conf.log_options:
        conf.log_opt_values(LOG, logging.DEBUG)
    for doubt in conf.doubts:
        LOG.warning("%s", doubt)


def start_command_logging(conf: Configuration) -> None:
    """Standard output is for results, so warnings go to standard error, as well as to any log."""
    conf.set_override("use_stderr", True)
    doubts, conf.doubts = conf.doubts, ()
    problem = None
    try:
        start_logging(conf)
    except SetupError as error:  # The service's log may be closed to whoever runs the command.
        problem = str(error)
    root = logging.getLogger()
    for handler in list(root.handlers):
        if getattr(handler, "stream", None) in (sys.stdout, sys.stderr):
            root.removeHandler(handler)
    terminal = logging.StreamHandler()
    terminal.setFormatter(logging.Formatter("%(levelname)s: %(message)s"))
    if not conf.debug:
        # An error is also raised, and the command ends by reporting it.
        terminal.addFilter(lambda record: record.levelno == logging.WARNING)
    root.addHandler(terminal)
    for doubt in filter(None, [problem, *doubts]):
        LOG.warning("%s", doubt)


def _expect_usable_formats() -> None:
    """A misspelt field would otherwise cost every line of the log."""
    for handler in logging.getLogger().handlers:
        for context in (None, RequestContext(overwrite=False)):
            extra = {"context": context}
            record = LOG.makeRecord(LOG.name, logging.DEBUG, __file__, 0, "", (), None, extra=extra)
            try:
                handler.format(record)
            except (KeyError, TypeError, ValueError) as error:
                raise SetupError(f"A logging format is not usable: {one_line(error)}") from None
