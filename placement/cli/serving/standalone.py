"""The application that `placement serve` runs, and what it prints when it is ready."""

import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from placement.api.app import Application, create_app
from placement.api.middleware import workers
from placement.cli.serving import data_folder
from placement.client.local import LocalServer
from placement.conf import loading

_FIRST_QUERY = "/allocation_candidates?resources=VCPU:2,MEMORY_MB:4096,DISK_GB:40&limit=1"


def create(data_dir: Path, config_files: Sequence[str], auth: str | None) -> Application:
    conf = data_folder.load_configuration(data_dir, config_files)
    if auth:
        conf.set_override("auth_strategy", auth, "api")
    data_folder.supply_database(conf, data_dir)
    data_folder.supply_token(conf, data_dir)
    loading.start_logging(conf)
    workers.share_counts(conf)
    return create_app(conf)


def described(app: Application, url: str) -> LocalServer:
    api = app.service.conf.api
    token_file = os.path.abspath(api.token_file) if api.auth_strategy == "token" else None
    return LocalServer(url, token_file, os.getpid())


def greeting(app: Application, server: LocalServer) -> str:
    api = app.service.conf.api
    lines, link = ["", f"Placement is at {server.url}"], f"{server.url}/dashboard/"
    if api.auth_strategy == "noauth2":
        lines.append("It checks no tokens: whoever can reach it is an administrator.")
        in_shell, link = "admin", f"{link}#token=admin"
    elif server.token_file:
        in_shell = f"$(cat {shlex.quote(server.token_file)})"
        if sys.stdout.isatty():  # Any other output may be a log, which others can read.
            link += f"#token={quote(server.token(), safe='')}"
        else:
            lines.append(f"Its token is in {server.token_file}")
    else:
        in_shell = "$(openstack token issue -f value -c id)"
    if api.enable_dashboard:
        lines.append(f"Its dashboard is at {link}")
    headers = f'-H "X-Auth-Token: {in_shell}" -H "OpenStack-API-Version: placement 1.39"'
    return "\n".join([*lines, "Try:", f'  curl {headers} "{server.url}{_FIRST_QUERY}"', ""])
