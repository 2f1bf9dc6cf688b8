"""The log: the options that deployment tools set, and what callers can put in it."""

import logging
import sys
from collections.abc import Iterator

import pytest

from placement.conf.loading import load, start_logging
from tests.support.managing import logging_restored, manage

LOG = logging.getLogger("placement.test")


@pytest.fixture(autouse=True)
def restored() -> Iterator[None]:
    with logging_restored():
        yield


def test_use_journal_without_its_package_logs_to_standard_error(configure, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "systemd", None)

    start_logging(load([str(configure(conf={"DEFAULT": {"use_journal": True}}))]))
    LOG.info("Serving")

    remark, line = capsys.readouterr().err.splitlines()
    assert "systemd-python is not installed" in remark
    assert line.endswith("Serving")


def test_a_command_says_nothing_of_the_journal(configure) -> None:
    assert manage(configure(conf={"DEFAULT": {"use_journal": True}}), "db", "version").err == ""


@pytest.mark.parametrize(
    "options",
    [
        {"use_journal": True, "syslog_log_facility": "LOG_LOCAL0"},
        {"publish_errors": True},
        {"use_json": True, "use_stderr": True, "log_color": True},
        {"watch_log_file": True, "use_eventlog": False, "fatal_deprecations": False},
        {"log_rotation_type": "size", "max_logfile_count": 5, "max_logfile_size_mb": 50},
        {"log_rotation_type": "interval", "log_rotate_interval_type": "Midnight"},
    ],
    ids=lambda options: next(iter(options)),
)
def test_what_deployment_tools_set_lets_logging_start(configure, tmp_path, options) -> None:
    conf = load([str(configure(conf={"DEFAULT": {**options, "log_dir": tmp_path}}))])

    start_logging(conf)
    LOG.error("Serving")

    assert conf.doubts == []
    assert "Serving" in next(tmp_path.glob("*.log")).read_text()


def test_no_control_character_from_a_caller_reaches_the_log(start_cloud, tmp_path) -> None:
    identity = "%(user)s %(project)s %(user_name)s %(user_domain)s"
    options = {"log_file": tmp_path / "log", "logging_user_identity_format": identity}
    cloud = start_cloud(conf={"DEFAULT": options})
    start_logging(cloud.application.service.conf)
    names = dict.fromkeys(("X-User-Name", "X-User-Domain-Id"), "\x1b[2J")

    cloud.as_user("a\x1b[31m", "b\x07\x85").request("G\x1bT", "/\x1b", headers=names, status=404)
    LOG.warning("%s", "one\nforged \x1b[0m")
    LOG.error("Failed", exc_info=ValueError("\x1b]0;title\x07"))

    request, warning, failure = (tmp_path / "log").read_bytes().decode().splitlines()
    assert all(map(str.isprintable, (request, warning, failure)))
    assert r"a\x1b[31m b\x07\x85" in request
    assert r"ValueError: \x1b]0;title" in failure
