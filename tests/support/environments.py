"""Virtual environments for programs that cannot share ours, such as OpenStack's own services."""

import fcntl
import hashlib
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from tests.support import machine

# Found now, since tests may move HOME.
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "placement-tests")

RELEASES = {
    "1.0": "bdc99465d8aa57bb262c30476d84cf277a03ede8",
    "1.1": "3ac6c80f657043be9c45658e87664864ee6a0e43",
}


def cached_environment(name: str, packages: Sequence[str]) -> Path:
    """The `bin` folder of an environment with these requirements, built on first use."""
    digest = hashlib.sha256("\n".join([sys.version, *sorted(packages)]).encode()).hexdigest()
    folder = _CACHE / f"{name}-{digest[:12]}"
    finished = folder / "finished"
    _CACHE.mkdir(parents=True, exist_ok=True)
    with (_CACHE / f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (finished.exists() and (folder / "bin/python").exists()):
            shutil.rmtree(folder, ignore_errors=True)
            _build(folder, packages)
            finished.touch()
    return folder / "bin"


def _build(folder: Path, packages: Sequence[str]) -> None:
    folders = os.pathsep.join([str(machine.SCRIPTS), *os.get_exec_path()])
    uv = shutil.which("uv", path=folders) or machine.missing("uv", "pip install uv")
    # Run from elsewhere, so that uv takes no settings from this project.
    machine.run([uv, "venv", "--python", sys.executable, folder], cwd=_CACHE)
    machine.run([uv, "pip", "install", "--python", folder / "bin/python", *packages], cwd=_CACHE)
