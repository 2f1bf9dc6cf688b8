"""`placement-manage` and `placement-status`: what they print, and their exit statuses."""

import importlib.metadata
import json
import re
from collections.abc import Callable
from pathlib import Path

import pytest
import sqlalchemy as sa

from placement.store import integrity
from placement.store.db import schema
from tests.support import databases, machine
from tests.support.cloud import new_uuid
from tests.support.managing import check, manage
from tests.support.peer import PeerDatabase, dump
from tests.support.services import LocalCloud

Configure = Callable[..., Path]
StartCloud = Callable[..., LocalCloud]


def by_hand(url: str, *statements: str) -> None:
    """SQLite checks foreign keys only for connections that ask."""
    with databases.connect(url) as connection:
        for statement in statements:
            connection.execute(sa.text(statement))


def test_sync_is_silent_and_repeatable_and_stamp_only_records(
    database_url: str, configure: Configure
) -> None:
    config_file = configure(database_url)
    assert manage(config_file, "db", "version").out == "None\n"

    for _ in range(2):
        assert manage(config_file, "db", "sync") == (0, "", "")
    synced = dump(database_url)
    assert manage(config_file, "db", "version").out == f"{schema.revisions()[0]}\n"

    manage(config_file, "db", "stamp", "base")
    assert manage(config_file, "db", "version").out == "None\n"
    manage(config_file, "db", "stamp", "head")
    assert "no revision 'abc'" in manage(config_file, "db", "stamp", "abc", status=1).error
    assert dump(database_url) == synced


def test_a_stamp_without_tables_is_noticed(configure: Configure) -> None:
    config_file = configure()
    manage(config_file, "db", "stamp", "head")

    assert "db stamp base" in manage(config_file, "db", "sync", status=1).error


def test_every_command_leaves_the_peers_database_alone_and_names_import(
    configure: Configure, tmp_path: Path
) -> None:
    path = tmp_path / "peer.db"
    url = f"sqlite:///{path}"
    PeerDatabase(url).close()
    before, config_file = path.read_bytes(), configure(url)

    copies = [f"import {url}", f"export {url}2"]
    for words in ("sync", "version", "stamp head", "online_data_migrations", *copies):
        assert "db import" in manage(config_file, "db", *words.split(), status=1).error
    assert "db import" in check(config_file, status=255).error

    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "words", ["online_data_migrations", "import sqlite:///a", "export sqlite:///a"]
)
def test_a_schema_of_another_release_is_refused(
    configure: Configure, monkeypatch: pytest.MonkeyPatch, words: str
) -> None:
    config_file = configure()
    manage(config_file, "db", "sync")
    known = schema.revisions()

    # An import upgrades an older schema that is empty, as one that was killed may have left it.
    if not words.startswith("import"):
        monkeypatch.setattr(schema, "revisions", lambda: ["next", *known])
        assert "older revision" in manage(config_file, "db", *words.split(), status=1).error
    monkeypatch.setattr(schema, "revisions", lambda: ["earlier"])
    assert "upgrade the package" in manage(config_file, "db", *words.split(), status=1).error


def test_usage_has_the_statuses_that_tools_expect(configure: Configure) -> None:
    assert "usage:" in manage(None, status=1).out
    assert "online_data_migrations" in manage(configure(), "db").out
    manage(configure(), "db", "bogus", status=2)
    manage(configure(), "db", "sync", "--debug", status=2)
    check(configure(), "anything", status=2)


def test_the_installed_commands_run() -> None:
    for name in ("placement-manage", "placement-status"):
        printed = machine.run([machine.SCRIPTS / name, "--version"])
        assert printed.strip() == importlib.metadata.version("placement-service")


def test_what_is_missing_is_one_line(configure: Configure, tmp_path: Path) -> None:
    (empty := tmp_path / "empty.conf").touch()

    assert "connection" in manage(empty, "db", "sync", status=1).error
    assert "connection" in check(empty, status=1).error
    assert "No such file" in manage(tmp_path / "absent.conf", "db", "sync", status=1).error
    assert "db sync" in check(configure(), status=255).error
    assert "Cannot open" in manage(configure("sqlite:////proc/a/b"), "db", "sync", status=1).error


def test_a_bad_parameter_in_the_url_is_not_retried(
    engine_of: Callable, configure: Configure
) -> None:
    for kind in ("postgresql", "mariadb"):
        config_file = configure(engine_of(kind).create_database() + "?bogus=1")
        assert "bogus" in manage(config_file, "db", "sync", status=1).error


def test_a_command_warns_of_mistakes_and_does_without_the_services_log(
    configure: Configure,
) -> None:
    conf = {"DEFAULT": {"log_dir": "/proc/absent"}, "api": {"token_fiel": "a"}}

    outcome = manage(configure(conf=conf), "db", "version")

    assert outcome.out == "None\n"
    no_log, misspelt = outcome.err.splitlines()
    assert no_log.startswith("WARNING: Cannot start logging")
    assert misspelt.endswith("Did you mean token_file?")


def test_what_the_checks_find_the_data_migrations_mend(start_cloud: StartCloud) -> None:
    cloud = start_cloud(conf={"placement": {"incomplete_consumer_project_id": "nobody"}})
    host = cloud.add_host(VCPU=8)
    child = cloud.add_host(parent=host)
    consumers = [cloud.allocate(host, VCPU=1) for _ in range(2)]
    by_hand(
        cloud.database_url,
        f"UPDATE providers SET root_uuid = '{new_uuid()}' WHERE uuid = '{child}'",
        "DELETE FROM consumers",
    )
    config_file, migrate = cloud.config_file, ["db", "online_data_migrations"]

    assert child in check(config_file, status=2).out
    first = manage(config_file, *migrate, "--max-count", 2, status=1)
    assert re.findall(r"\| (\d+) ", first.out) == ["1"] * 4
    found = json.loads(check(config_file, "check", "--json", status=1).out)
    assert [(it["check"], it["result"]) for it in found["checks"]] == [
        ("Missing Root Provider IDs", 0),
        ("Incomplete Consumers", 1),
        ("Policy File JSON to YAML Migration", 0),
    ]
    manage(config_file, *migrate)
    manage(config_file, *migrate, "--max-count", 2)

    assert check(config_file).out.count("| Result: Success") == 3
    assert cloud.providers(f"in_tree={host}") == [host, child]
    assert cloud.get(f"/allocations/{consumers[1]}").json["project_id"] == "nobody"


def test_a_data_migration_that_fails_or_a_bad_count_has_its_own_status(
    configure: Configure, monkeypatch: pytest.MonkeyPatch
) -> None:
    config_file, migrate = configure(), ["db", "online_data_migrations"]
    manage(config_file, "db", "sync")
    for count in ("0", "-1", "many"):
        manage(config_file, *migrate, f"--max-count={count}", status=127)

    monkeypatch.setattr(integrity, "set_roots", lambda tx, most: 1 / 0)

    assert "Error in set_root_provider_ids" in manage(config_file, *migrate, status=2).err


@pytest.mark.parametrize(("text", "details"), [("{}", "is JSON"), ("a: [", "cannot be used")])
def test_a_policy_file_that_is_json_or_broken_fails_the_check(
    configure: Configure, text: str, details: str
) -> None:
    config_file = configure()
    manage(config_file, "db", "sync")
    config_file.with_name("policy.yaml").write_text(text)

    found = json.loads(check(config_file, "check", "--json", status=2).out)

    assert details in found["checks"][2]["details"]
