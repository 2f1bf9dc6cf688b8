"""A backup restored under a running worker, with the commands that the manual gives."""

import os
from collections.abc import Callable
from pathlib import Path

import pytest
import sqlalchemy as sa

from tests.support import machine
from tests.support.cloud import Cloud
from tests.support.databases import Engine
from tests.support.faults import SEARCH, try_to_allocate, used_in_index

pytestmark = pytest.mark.system

MANUAL = Path(__file__).parents[2] / "docs" / "deploying.rst"
# A program to find, and the lines that back up and restore.
RECIPES = {
    "sqlite": (
        ("sqlite3", "sqlite3"),
        'sqlite3 "$DB" ".backup backup.db"',
        'sqlite3 "$DB" ".timeout 30000" ".restore backup.db"',
    ),
    "postgresql": (
        ("pg_restore", "postgresql"),
        'pg_dump --format=custom --file=backup.dump "$DB"',
        'pg_restore --clean --single-transaction --dbname="$DB" backup.dump',
    ),
    "mariadb": (
        ("mariadb-dump", "mariadb-client"),
        'mariadb-dump --single-transaction --add-drop-database --databases "$DB" > backup.sql',
        "mariadb < backup.sql",
    ),
}


def test_a_worker_carries_on_from_the_backup(
    engine: Engine, database_url: str, start_cloud: Callable[..., Cloud], tmp_path: Path
) -> None:
    program, back_up, restore = RECIPES[engine.kind]
    url, programs = sa.make_url(database_url), Path(machine.find_program(*program)).parent
    env = {"PATH": f"{programs}:{os.environ['PATH']}", "HOME": str(tmp_path), "DB": url.database}
    env |= {"PGHOST": "127.0.0.1", "PGPORT": str(url.port), "PGUSER": "postgres"}
    (tmp_path / ".my.cnf").write_text(f"[client]\nhost=127.0.0.1\nport={url.port}\nuser=root\n")
    cloud = start_cloud(database_url)
    host = cloud.add_host(VCPU=100)
    for _ in range(10):  # Enough for statements to be prepared.
        cloud.allocate(host, VCPU=1)
    before = cloud.snapshot()
    machine.run(["sh", "-c", back_up], cwd=tmp_path, env=env)
    cloud.allocate(host, VCPU=80)
    cloud.add_host(VCPU=4, traits=["CUSTOM_LATER"])
    assert used_in_index(cloud, host) == 90

    if engine.kind == "mariadb":
        dump = (tmp_path / "backup.sql").read_text()
        all_but_the_last_table = dump[: dump.rindex("DROP TABLE")]
        (tmp_path / "part.sql").write_text(all_but_the_last_table)
        machine.run(["sh", "-c", "mariadb < part.sql"], cwd=tmp_path, env=env)
        for path in (SEARCH, f"/resource_providers/{host}/usages", "/traits"):
            cloud.get(path, status=503)
    machine.run(["sh", "-c", restore], cwd=tmp_path, env=env)

    assert cloud.snapshot() == before
    assert try_to_allocate(cloud, host).status == 204
    assert cloud.candidates("resources=VCPU:89") == [{host: {"VCPU": 89}}]
    assert back_up in MANUAL.read_text()
    assert restore in MANUAL.read_text()
