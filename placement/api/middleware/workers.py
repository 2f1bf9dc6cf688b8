"""The folder in which the workers of one server keep their counts for prometheus-client.

Its multiprocess mode wants an empty folder to be named in the environment before it is imported.
Providing one here means that no deployment has to.
"""

import contextlib
import fcntl
import hashlib
import logging
import os
import shutil
import stat
import sys
from pathlib import Path

from oslo_config import cfg

from placement.conf.loading import scratch_folder

LOG = logging.getLogger(__name__)

FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"


def share_counts(conf: cfg.ConfigOpts) -> None:
    """Workers need not have a parent that loaded us, so they meet by what they have in common."""
    if FOLDER_VARIABLE in os.environ:
        return
    server = repr((os.getpgrp(), sys.argv, conf.config_file, conf.placement_database.connection))
    try:
        if "prometheus_client" in sys.modules:
            raise OSError(f"prometheus_client was imported before {FOLDER_VARIABLE} was set")
        name = hashlib.sha256(server.encode(errors="replace")).hexdigest()[:32]
        os.environ[FOLDER_VARIABLE] = str(_join(name))
    except OSError as error:
        LOG.warning("/metrics will count only the requests of the worker that answers: %s", error)


def take_over_files(folder: str) -> None:
    """Carry on with a dead worker's files, since the library would let them pile up."""
    for path in Path(folder).glob("*_*.db"):
        kind, _, pid = path.stem.rpartition("_")
        own = path.with_stem(f"{kind}_{os.getpid()}")
        if pid.isdigit() and not own.exists() and _has_ended(int(pid)):
            with contextlib.suppress(FileNotFoundError):  # Another new worker was quicker.
                path.rename(own)


def _has_ended(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def _join(name: str) -> Path:
    """A server's processes hold a shared lock on its folder. Folders without one are removed."""
    home = scratch_folder() / f"placement-metrics-{os.geteuid()}"
    home.mkdir(mode=0o700, exist_ok=True)
    found = home.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o077:
        raise PermissionError(f"{home} is not private")
    with contextlib.ExitStack() as stack:
        for folder in (home, *home.iterdir()):
            with contextlib.suppress(BlockingIOError, FileNotFoundError):
                stack.callback(os.close, lock := os.open(folder, os.O_RDONLY))
                fcntl.flock(lock, fcntl.LOCK_EX | (0 if folder == home else fcntl.LOCK_NB))
                if folder != home:
                    shutil.rmtree(folder)
        (home / name).mkdir(exist_ok=True)
        fcntl.flock(os.open(home / name, os.O_RDONLY), fcntl.LOCK_SH)
    return home / name
