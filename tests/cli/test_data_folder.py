"""The data folder of `placement serve`, and the other commands on it."""

import contextlib
import json
import sqlite3

import pytest
import webtest

from placement.cli.serving import standalone
from placement.store.db import schema
from tests.support.managing import check, logging_restored, manage
from tests.tools.released_database import FOLDER


@pytest.fixture
def released_folder(tmp_path):
    """As the first release's `placement serve` left it."""
    folder = tmp_path / "data $dir"
    folder.mkdir()
    (folder / "token").write_text("an old token\n")
    with contextlib.closing(sqlite3.connect(folder / "placement.db")) as database:
        database.executescript((FOLDER / "0001.sql").read_text("utf-8"))
    return folder


@contextlib.contextmanager
def started(folder):
    with logging_restored(), contextlib.closing(standalone.create(folder, [], None)) as app:
        yield app


def test_serve_upgrades_a_folder_of_the_release_and_keeps_its_token(released_folder):
    answers = json.loads((FOLDER / "0001.json").read_text("utf-8"))["answers"]
    headers = {"X-Auth-Token": "an old token", "OpenStack-API-Version": "placement 1.39"}
    version = ("--data-dir", released_folder, "db", "version")
    assert manage(None, *version).out == "0001\n"

    with started(released_folder) as app:
        now = webtest.TestApp(app).get("/resource_providers", headers=headers).json

    then = answers["/resource_providers"]["resource_providers"]
    assert {p["uuid"] for p in now["resource_providers"]} == {p["uuid"] for p in then}
    assert manage(None, *version).out == f"{schema.revisions()[0]}\n"


def test_status_checks_the_folders_data_and_its_policy_file(released_folder):
    manage(None, "--data-dir", released_folder, "db", "sync")
    assert "Failure" not in check(None, folder=released_folder).out

    (released_folder / "policy.yaml").write_text("a: [")

    assert "policy.yaml" in check(None, folder=released_folder, status=2).out


def test_only_commands_that_make_a_database_create_a_folder(tmp_path):
    folder = tmp_path / "new"

    assert str(folder) in manage(None, "--data-dir", folder, "db", "version", status=1).error
    assert not folder.exists()

    manage(None, f"--data-dir={folder}", "db", "sync")
    assert (folder / "placement.db").stat().st_mode & 0o777 == 0o600


def test_a_folder_and_a_configured_database_together_are_refused(configure, released_folder):
    error = manage(configure(), "--data-dir", released_folder, "db", "sync", status=1).error

    assert "[placement_database] connection" in error


@pytest.mark.parametrize("at_terminal", [True, False])
def test_the_token_is_printed_only_on_a_terminal(released_folder, monkeypatch, at_terminal):
    with started(released_folder) as app:
        monkeypatch.setattr("sys.stdout.isatty", lambda: at_terminal)
        greeting = standalone.greeting(app, standalone.described(app, "http://127.0.0.1:1"))

    assert ("#token=an%20old%20token" in greeting) == at_terminal
    assert ("old" in greeting.replace(str(released_folder), "")) == at_terminal
