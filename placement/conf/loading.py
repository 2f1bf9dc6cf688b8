"""Finding and reading the configuration, and logging as it says."""

import argparse
import glob
import importlib
import logging
import os
import re
import sys
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from oslo_config import cfg
from oslo_context.context import RequestContext
from oslo_log import log
from oslo_policy import opts as policy_options

from placement.conf import checking, files, logs
from placement.conf.options import OPTIONS
from placement.errors import SetupError
from placement.text.spelling import one_line

LOG = logging.getLogger(__name__)


class Configuration(cfg.ConfigOpts):
    doubts: Sequence[str] = ()
    """Likely mistakes, kept until there is a log to write them to."""
    folders: Sequence[str] = ()
    """Those given with `--config-dir`."""
    uses_data_folder = False
    """Whether a command was given `--data-dir`."""

    @property
    def config_dirs(self) -> list[str]:
        return list(self.folders)

    def find_file(self, name: str) -> str | None:
        paths = (os.path.join(folder, name) for folder in self.folders)
        return next(filter(os.path.exists, paths), None) or super().find_file(name)

    def _validate_cli_options(self, namespace: object) -> None:
        """It would end the process without naming the line. `checking.expect_valid` follows."""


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
    conf = Configuration()
    paths, main_files, arguments = _find_files(conf, config_files, arguments, prog)
    for section, options in OPTIONS.items():
        conf.register_opts(options, None if section == "DEFAULT" else section)
    log.register_options(conf)
    policy_options.set_defaults(conf)
    if commands:
        conf.register_cli_opt(commands)
    names = {name for options in checking.known_options().values() for name in options}
    tidied = [files.tidied(path, names) for path in paths]
    settings = [setting for _, found in tidied for setting in found] + checking.from_environment()
    try:
        with tempfile.TemporaryDirectory(dir=scratch_folder()) as folder:
            copies = [os.path.join(folder, str(number)) for number in range(len(tidied))]
            for copy, (text, _) in zip(copies, tidied, strict=True):
                Path(copy).write_text(_in_ascii(text, conf))
            sources: Any = {"default_config_files": copies, "default_config_dirs": []}
            conf(arguments, "placement", prog, **sources, **usage)
            checking.expect_valid(conf, settings)
    except (cfg.Error, OSError) as error:
        raise SetupError(f"Cannot load the configuration: {one_line(error)}") from None
    # Other files, such as the policy, are looked for beside the originals and not the copies.
    conf.set_override("config_file", [path.replace("$", "$$") for path in main_files])
    conf.doubts = checking.doubts(settings)
    return conf


def _find_files(
    conf: Configuration, config_files: Sequence[str] | None, arguments: Sequence[str], prog: str
) -> tuple[list[str], list[str], list[str]]:
    """All files in the order in which they apply, those not in folders, and the other flags."""
    flags = argparse.ArgumentParser(prog, add_help=False)
    flags.add_argument("--config-file", dest="named", action="append", type=lambda p: (p, False))
    flags.add_argument("--config-dir", dest="named", action="append", type=lambda p: (p, True))
    given, others = flags.parse_known_args(arguments)
    named = [(_absolute(path), is_folder) for path, is_folder in given.named or ()]
    conf.folders = [path for path, is_folder in named if is_folder]
    if config_files is None and (folder := os.environ.get("OS_PLACEMENT_CONFIG_DIR")):
        config_files = [os.path.join(folder, "placement.conf")]
    if config_files is None:
        config_files = cfg.find_config_files("placement", prog)
    elif not config_files and not named:
        return [], [], others
    usual = [] if len(named) > len(conf.folders) else [(_absolute(p), False) for p in config_files]
    usual += [] if conf.folders else [(p, True) for p in cfg.find_config_dirs("placement", prog)]
    paths = []
    for path, is_folder in usual + named:
        if path in conf.folders and not os.path.exists(path):
            raise SetupError(f"There is no folder {path}.")
        paths += sorted(glob.glob(os.path.join(path, "*.conf"))) if is_folder else [path]
    return paths, [path for path, is_folder in usual + named if not is_folder], others


def _in_ascii(text: str, conf: cfg.ConfigOpts) -> str:
    """oslo.config reads in the locale's encoding, which under Apache is often ASCII.

    So any other text becomes a reference to an option that has it as its default.
    """

    def reference(found: re.Match[str]) -> str:
        name = f"text_{uuid.uuid4().hex}"
        conf.register_opt(cfg.StrOpt(name, default=found[0], secret=True))
        return f"${{{name}}}"

    return re.sub(r"\$*[^\x00-\x7f]+", reference, text)


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def start_logging(conf: Configuration) -> None:
    logging.getLogger("alembic").setLevel(logging.WARNING)  # `default_log_levels` may raise it.
    remarks = list(_do_without_missing_handlers(conf))
    if "watch_log_file" in conf:  # oslo.log 7 refuses it, and later releases ignore it.
        conf.set_override("watch_log_file", False)
    try:
        log.setup(conf, "placement")
    except Exception as error:  # It opens files, and imports whatever the options name.
        raise SetupError(f"Cannot start logging: {one_line(error)}") from None
    _expect_usable_formats()
    for name in ("", "placement"):  # A `log_config_append` file may give us handlers of our own.
        for handler in logging.getLogger(name).handlers:
            handler.addFilter(logs.escape_message)
    for level, remark in remarks:
        LOG.log(level, "%s", remark)
    if conf.log_options:
        conf.log_opt_values(LOG, logging.DEBUG)
    for doubt in conf.doubts:
        LOG.warning("%s", doubt)


def start_command_logging(conf: Configuration) -> None:
    """Standard output is for results, so warnings go to standard error, as well as to any log."""
    conf.set_override("use_stderr", True)
    remarks = _do_without_missing_handlers(conf)
    doubts = [*conf.doubts, *(remark for level, remark in remarks if level >= logging.WARNING)]
    conf.doubts = ()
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
    terminal.addFilter(logs.escape_message)
    root.addHandler(terminal)
    for doubt in filter(None, [problem, *doubts]):
        LOG.warning("%s", doubt)


def _do_without_missing_handlers(conf: Configuration) -> Iterator[tuple[int, str]]:
    """Deployment tools set options whose packages they install only beside OpenStack's services."""
    if conf.use_journal and not _is_installed("systemd.journal"):
        conf.set_override("use_journal", False)
        conf.set_override("use_stderr", True)
        yield (
            logging.INFO,
            "use_journal is set, and systemd-python is not installed. The log goes to standard "
            "error, which systemd sends to the journal.",
        )
    if conf.publish_errors and not _is_installed("oslo_messaging"):
        conf.set_override("publish_errors", False)
        yield logging.WARNING, "publish_errors has no effect: oslo.messaging is not installed."


def _is_installed(module: str) -> bool:
    try:
        importlib.import_module(module)
    except ImportError:
        return False
    return True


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


def scratch_folder() -> Path:
    """In memory if possible. A container that has no writable disk still has that."""
    return Path("/dev/shm" if os.access("/dev/shm", os.W_OK) else tempfile.gettempdir())
