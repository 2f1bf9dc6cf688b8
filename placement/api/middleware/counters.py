"""Numbers that all the workers of one server add up, with no set-up.

Workers need not share a parent that loaded us, so they meet in a folder in shared memory. Each
locks a file there and is the only one to write it, so that counting takes no system call. A new
worker carries on with a dead one's file, so that sums never fall and files do not pile up.
"""

import contextlib
import fcntl
import hashlib
import itertools
import logging
import mmap
import os
import shutil
import stat
import sys
import tempfile
from pathlib import Path

import numpy as np

LOG = logging.getLogger(__name__)


class Counters:
    def __init__(self, length: int, identity: object) -> None:
        """Processes of one group and command line that give the same `identity` are one server."""
        self._length, self._pid = length, 0
        self._descriptors: list[int] = []
        self._folder: Path | None = None
        server = repr((os.getpgrp(), sys.argv, length, identity)).encode(errors="replace")
        try:
            self._folder = self._join(hashlib.sha256(server).hexdigest()[:32])
        except OSError as error:
            _warn(error)

    def own(self) -> "memoryview[float]":
        """This process's numbers. Its threads must take turns."""
        if self._pid != os.getpid():
            self._own, self._pid = memoryview(self._take_file()).cast("d"), os.getpid()
        return self._own

    def totals(self) -> list[float]:
        parts = [np.array(self.own())]
        for path in self._folder.glob("*") if self._folder else ():
            if path != self._path and len(part := np.fromfile(path)) == self._length:
                parts.append(part)
        totals: list[float] = np.sum(parts, axis=0).tolist()
        return totals

    def close(self) -> None:
        while self._descriptors:
            os.close(self._descriptors.pop())

    def _join(self, name: str) -> Path:
        """A server's processes share a lock on its folder. Folders without one are removed."""
        home = _private_folder()
        with contextlib.ExitStack() as stack:
            fcntl.flock(_opened(home, stack), fcntl.LOCK_EX)
            for folder in home.iterdir():
                with contextlib.suppress(BlockingIOError), contextlib.ExitStack() as inner:
                    fcntl.flock(_opened(folder, inner), fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)
            (home / name).mkdir(exist_ok=True)
            self._descriptors.append(os.open(home / name, os.O_RDONLY))
            fcntl.flock(self._descriptors[-1], fcntl.LOCK_SH)
        return home / name

    def _take_file(self) -> mmap.mmap | bytearray:
        size = 8 * self._length
        self._path: Path | None = None
        for number in itertools.count() if self._folder else ():
            path = Path(self._folder or "", str(number))
            try:
                with contextlib.ExitStack() as stack:
                    file = _opened(path, stack, os.O_RDWR | os.O_CREAT)
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    # Writing to a hole in a mapped file kills the process if the disk is full.
                    os.pwrite(file, os.pread(file, size, 0).ljust(size, b"\0"), 0)
                    mapped = mmap.mmap(file, size)  # It keeps the file open, and so the lock.
            except BlockingIOError:
                continue
            except (OSError, ValueError) as error:
                _warn(error)
                break
            self._path = path
            return mapped
        return bytearray(size)


def _private_folder() -> Path:
    shared = "/dev/shm" if os.access("/dev/shm", os.W_OK) else tempfile.gettempdir()
    home = Path(shared, f"placement-metrics-{os.geteuid()}")
    home.mkdir(mode=0o700, exist_ok=True)
    found = home.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o077:
        raise PermissionError(f"{home} is not private")
    return home


def _opened(path: Path, stack: contextlib.ExitStack, flags: int = os.O_RDONLY) -> int:
    descriptor = os.open(path, flags, 0o600)
    stack.callback(os.close, descriptor)
    return descriptor


def _warn(error: Exception) -> None:
    LOG.warning("/metrics will count only the requests of the worker that answers it: %s", error)
