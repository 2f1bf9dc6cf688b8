"""What would stop the service is found before the old one is stopped."""

import pytest

from placement.cli.management import startup
from placement.conf.loading import load
from tests.support.managing import logging_restored, manage

FAULTS = {
    "token_file": {"api": {"auth_strategy": "token", "token_file": "/no/such/file"}},
    "[keystone_authtoken]": {
        "api": {"auth_strategy": "keystone"},
        "keystone_authtoken": {"auth_type": "no_such_plugin"},
    },
    "Cannot start logging": {"DEFAULT": {"log_file": "/no/such/folder/log"}},
    "db sync": {"placement_database": {"sync_on_startup": False}},
}


@pytest.fixture
def check_start(monkeypatch):
    def run(config_file):
        monkeypatch.setenv("OS_PLACEMENT_CONFIG_DIR", str(config_file.parent))
        with logging_restored():
            return startup.main(["--check"])

    return run


@pytest.mark.parametrize("cause", FAULTS)
def test_the_check_fails_with_whatever_stops_the_start(configure, check_start, capsys, cause):
    assert check_start(configure(conf=FAULTS[cause])) == 1
    assert cause in capsys.readouterr().err.partition("The service would not start.")[2]


def test_an_import_may_follow_the_check(configure, check_start, start_cloud, engine_of):
    old, exported = start_cloud(), engine_of("sqlite").create_database()
    host, config_file = old.add_host(), configure()
    manage(old.config_file, "db", "export", exported)

    assert check_start(config_file) == 0
    manage(config_file, "db", "import", exported)

    new = start_cloud(load([str(config_file)]).placement_database.connection)
    assert new.providers() == [host]


def test_a_dry_run_of_the_import_loads_the_application_too(configure, sqlite_cloud, engine_of):
    exported = engine_of("sqlite").create_database()
    manage(sqlite_cloud.config_file, "db", "export", exported)

    outcome = manage(configure(conf=FAULTS["token_file"]), "db", "import", "--dry-run", exported)

    assert "The service would not start. Cannot read [api] token_file" in outcome.err
