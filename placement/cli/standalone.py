"""What lets `placement serve` run with no configuration: a folder, SQLite and a token."""

import os
import secrets
import shlex
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from oslo_config import cfg
from oslo_policy import opts as policy_options

from placement.api.app import Application, create_app
from placement.api.middleware import workers
from placement.cli.local import LocalServer
from placement.conf import loading
from placement.model.errors import SetupError

_FIRST_QUERY = "/allocation_candidates?resources=VCPU:2,MEMORY_MB:4096,DISK_GB:40&limit=1"


def create(data_dir: Path, config_files: Sequence[str], auth: str | None) -> Application:
    """The folder supplies only what the configuration leaves unsaid."""
    configured = bool(config_files or os.environ.get("OS_PLACEMENT_CONFIG_DIR"))
    conf = loading.load(config_files or None if configured else [])
    if not configured:
        conf.set_default("auth_strategy", "token", "api")
        policy_options.set_defaults(conf)
        conf.set_default("policy_file", _literal(data_dir / "policy.yaml"), "oslo_policy")
    if auth:
        conf.set_override("auth_strategy", auth, "api")
    try:
        _supply_database(conf, data_dir)
        _supply_token(conf, data_dir)
    except OSError as error:
        raise SetupError(f"Cannot use the data folder {data_dir}: {error.strerror}") from None
    loading.start_logging(conf)
    workers.share_counts(conf)
    return create_app(conf)


def described(app: Application, url: str) -> LocalServer:
    api = app.service.conf.api
    token_file = os.path.abspath(api.token_file) if api.auth_strategy == "token" else None
    return LocalServer(url, token_file, os.getpid())


def greeting(app: Application, server: LocalServer) -> str:
    api = app.service.conf.api
    token, in_shell = "", "$(openstack token issue -f value -c id)"
    if server.token_file:
        token = Path(server.token_file).read_text("utf-8-sig").strip()
        in_shell = f"$(cat {shlex.quote(server.token_file)})"
    elif api.auth_strategy == "noauth2":
        token = in_shell = "admin"
    headers = f'-H "X-Auth-Token: {in_shell}" -H "OpenStack-API-Version: placement 1.39"'
    lines = ["", f"Placement is at {server.url}"]
    if api.auth_strategy == "noauth2":
        lines.append("It checks no tokens: whoever can reach it is an administrator.")
    if api.enable_dashboard:
        fragment = f"#token={quote(token, safe='')}" if token else ""
        lines.append(f"Its dashboard is at {server.url}/dashboard/{fragment}")
    return "\n".join([*lines, "Try:", f'  curl {headers} "{server.url}{_FIRST_QUERY}"', ""])


def _supply_database(conf: cfg.ConfigOpts, data_dir: Path) -> None:
    if not conf.placement_database.connection:
        data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
        path = data_dir / "placement.db"
        path.touch(0o600)
        url = f"sqlite:///{path}"
        if "?" in url or "%" in url:
            raise SetupError(f"A database URL cannot name {data_dir}: avoid ? and % in its path.")
        conf.set_default("connection", _literal(url), "placement_database")
        conf.set_default("sync_on_startup", True, "placement_database")


def _supply_token(conf: cfg.ConfigOpts, data_dir: Path) -> None:
    if conf.api.auth_strategy == "token" and not conf.api.token_file:
        data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
        path = data_dir / "token"
        path.touch(0o600)
        path.chmod(0o600)
        if not path.read_bytes().strip():
            path.write_text(secrets.token_hex(24) + "\n")
        conf.set_default("token_file", _literal(path), "api")


def _literal(value: object) -> str:
    """oslo.config would take `$name` for another option."""
    return str(value).replace("$", "$$")
