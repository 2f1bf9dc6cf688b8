"""The folder in which `placement serve` keeps its database, its token and any policy file.

It supplies only what the configuration leaves unsaid.
"""

import contextlib
import os
import secrets
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from oslo_config import cfg

from placement.conf import loading
from placement.errors import SetupError

DATABASE_NAME = "placement.db"


def load_configuration(
    folder: Path, config_files: Sequence[str] = (), **options: Any
) -> loading.Configuration:
    """Beside a data folder, no configuration is searched for: it is read only if it is named."""
    by_variable = not config_files and os.environ.get("OS_PLACEMENT_CONFIG_DIR")
    conf = loading.load(None if by_variable else config_files, **options)
    if not conf.config_file and not conf.config_dirs:
        conf.set_default("auth_strategy", "token", "api")
        conf.set_default("policy_file", literal(folder / "policy.yaml"), "oslo_policy")
    return conf


def supply_database(conf: cfg.ConfigOpts, folder: Path) -> None:
    """The service creates and upgrades this database by itself."""
    if conf.placement_database.connection:
        return
    url = f"sqlite:///{folder / DATABASE_NAME}"
    if "?" in url or "%" in url:
        raise SetupError(f"A database URL cannot name {folder}: avoid ? and % in its path.")
    with _writing_in(folder):
        (folder / DATABASE_NAME).touch(0o600)
    conf.set_default("connection", literal(url), "placement_database")
    conf.set_default("sync_on_startup", True, "placement_database")


def supply_token(conf: cfg.ConfigOpts, folder: Path) -> None:
    if conf.api.auth_strategy != "token" or conf.api.token_file:
        return
    path = folder / "token"
    with _writing_in(folder):
        path.touch(0o600)
        path.chmod(0o600)
        if not path.read_bytes().strip():
            path.write_text(secrets.token_hex(24) + "\n")
    conf.set_default("token_file", literal(path), "api")


def literal(value: object) -> str:
    """An option's value, escaped, since oslo.config would take `$name` for another option."""
    return str(value).replace("$", "$$")


@contextlib.contextmanager
def _writing_in(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        yield
    except OSError as error:
        raise SetupError(f"Cannot use the data folder {folder}: {error.strerror}") from None
