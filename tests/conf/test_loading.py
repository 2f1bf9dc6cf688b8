"""Finding `placement.conf`, reading it as people save it, and naming its mistakes."""

import logging
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pytest

from placement.conf.database import open_database
from placement.conf.loading import Configuration, load, start_logging
from placement.errors import SetupError
from tests.support.managing import logging_restored

Read = Callable[[str | bytes], Configuration]

CLEAN = """\
[DEFAULT]
debug = true
[api]
auth_strategy = noauth2
[placement_database]
connection = sqlite:////tmp/é.db
max_retries = 3
"""


@pytest.fixture(autouse=True)
def home(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


@pytest.fixture
def read(tmp_path: Path) -> Read:
    def write_and_load(text: str | bytes) -> Configuration:
        path = tmp_path / "my.conf"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return load([str(path)])

    return write_and_load


def put_days(path: Path, days: int) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"[placement]\nhistory_days = {days}\n")
    return str(path)


def test_each_source_overrides_the_one_before(home: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    def days(*arguments: str) -> int:
        return load(arguments=arguments).placement.history_days

    put_days(home / "placement.conf", 1)
    assert days() == 1
    put_days(home / ".placement/placement.conf", 2)
    assert days() == 2
    put_days(home / "named/placement.conf", 3)
    monkeypatch.setenv("OS_PLACEMENT_CONFIG_DIR", str(home / "named"))
    assert days() == 3
    put_days(home / "placement.conf.d/b.conf", 4)
    put_days(home / "placement.conf.d/a.conf", 99)
    assert days() == 4
    files = ["--config-file", put_days(home / "x", 99), "--config-file", put_days(home / "y", 5)]
    assert days(*files) == 5
    put_days(home / "more/a.conf", 6)
    assert days(*files, "--config-dir", str(home / "more")) == 6
    monkeypatch.setenv("OS_PLACEMENT__HISTORY_DAYS", "7")
    assert days(*files) == 7


def test_other_files_are_found_in_a_named_folder_and_then_beside_the_named_file(home: Path) -> None:
    main, other = put_days(home / "a$b/placement.conf", 1), put_days(home / "more/a.conf", 2)
    beside = put_days(home / "a$b/a.conf", 3)

    assert load([main]).find_file("a.conf") == beside
    assert load(arguments=[f"--config-file={main}"]).find_file("a.conf") == beside
    assert load([main], ["--config-dir", str(home / "more")]).find_file("a.conf") == other


def test_an_empty_list_of_files_reads_none(home: Path) -> None:
    put_days(home / "placement.conf", 1)
    put_days(home / "placement.conf.d/a.conf", 1)

    assert load([]).placement.history_days == 30


def test_a_named_folder_must_hold_the_file(home: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("OS_PLACEMENT_CONFIG_DIR", str(home / "absent"))

    with pytest.raises(SetupError, match=r"absent/placement\.conf: No such file"):
        load()


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace("\n", "\n  "),
        CLEAN.replace("\nmax", "\n\tmax"),
        CLEAN.replace("[api]", "[ API ]  # who may call").replace("DEFAULT", "default"),
        CLEAN.replace("auth_strategy = noauth2", "Auth_Strategy: NoAuth2"),
        CLEAN.replace("[api]\n", ""),
    ],
    ids=["BOM", "UTF-16", "CRLF", "CR", "nbsp", "indent", "one tab", "sections", "case", "old"],
)
def test_a_file_means_the_same_however_it_was_saved(read: Read, saved: str | bytes) -> None:
    conf = read(saved)

    assert (conf.debug, conf.api.auth_strategy, conf.doubts) == (True, "noauth2", [])
    assert conf.placement_database.connection == "sqlite:////tmp/é.db"
    assert conf.placement_database.max_retries == 3


def test_the_locale_does_not_change_what_a_file_means(tmp_path: Path) -> None:
    path = tmp_path / "my.conf"
    path.write_text("[DEFAULT]\nlog_file = é\n[api]\ntoken_file = ü$é$$é 日本", "utf-8")
    code = "from placement.conf.loading import load; import sys; conf = load(sys.argv[1:]); "
    code += "print(ascii([conf.log_file, conf.api.token_file]))"
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    printed = subprocess.check_output([sys.executable, "-c", code, path], env=ascii_only, text=True)

    assert printed.strip() == ascii(["é", "ü$é$é 日本"])


def test_a_value_may_go_on_over_indented_lines(read: Read) -> None:
    conf = read("[DEFAULT]\ndefault_log_levels = a=WARN,\n  b=INFO\n")

    assert conf.default_log_levels == ["a=WARN", "b=INFO"]


def test_an_empty_number_is_the_default(read: Read) -> None:
    assert read("[placement_database]\nmax_retries =\n").placement_database.max_retries == 10


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("[api]\nauth_stratgy = noauth2", "Did you mean auth_strategy?"),
        ("[DEFAULT]\ndebgu = true", "Did you mean debug?"),
        ("[oslo_policy]\npolicy_fiel = a", "Did you mean policy_file?"),
        ("[profiler]\nenabled = True", "has no effect"),
        ("[limits]\nxyz = 1", "[limits] xyz is not an option"),
        ("[placement]\npolicy_file = a", "it belongs in [oslo_policy]"),
        ("[placement-database]\nconnection = a", "Did you mean [placement_database]?"),
        ("[keystone_auth_token]\nusername = a\npassword = b", "Did you mean [keystone_authtoken]?"),
        ("[aip]\nauth_strategy = noauth2", "Did you mean [api]?"),
        ("[api]\ntoken_file = /etc/token  # new", "a comment needs a line of its own"),
        ("[api]\ntoken_file = \u201c/etc/token\u201d", "curly quotes"),
    ],
)
def test_a_likely_mistake_is_named_with_its_line(read: Read, text: str, warning: str) -> None:
    (doubt,) = read(text).doubts

    assert "my.conf, line 2: " in doubt
    assert warning in doubt


def test_a_misspelt_variable_is_named(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("OS_PLACEMENT_DATABASE__CONECTION", "secret")

    assert load([]).doubts == [
        "$OS_PLACEMENT_DATABASE__CONECTION: [placement_database] conection is not an option, and "
        "is ignored. Did you mean connection?"
    ]


def test_what_belongs_to_other_libraries_passes_quietly(read: Read) -> None:
    sections = ["database", "api_database", "cache", "oslo_concurrency", "oslo_messaging_rabbit"]
    text = "".join(f"[{section}]\nconnection = a\n" for section in sections)

    assert read(text + "[DEFAULT]\nmy_ip = a\ntransport_url = b\nmemcache_servers = c").doubts == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[api]\nauth_strategy = keystne", "line 2: .* not 'keystne'. Did you mean keystone?"),
        ("[DEFAULT]\nauth_strategy = noauth", "line 2: .* Did you mean noauth2?"),
        ("[DEFAULT]\ndebug = ture", "line 2: .* must be true or false, not 'ture'"),
        ("[DEFAULT]\nlog_rotation_type = sise", "line 2: .* Did you mean size?"),
        ("[limits]\nmax_tree_depth = 0", "line 2: .* must be a whole number from 1, not '0'"),
        ("[oslo_policy]\nremote_timeout = soon", "line 2: .* remote_timeout is not valid"),
        ("[placement_database]\nconnection = a://b:se$cret@c", r"line 2: .* Write \$\$"),
        ("[DEFAULT]\nlog_dir = $log_dir", r"line 2: .* Write \$\$"),
        ("[api]\npassword cret", "line 2: No ':' or '=' found"),
        ("debug = true", r"line 1: an option must be in a \[section\]"),
        (b"[api]\n# caf\xe9", "line 2: this is not UTF-8"),
    ],
)
def test_a_bad_value_stops_the_start_with_one_line(read: Read, text: str, message: str) -> None:
    with pytest.raises(SetupError, match=message) as raised:
        read(text)

    assert "\n" not in str(raised.value)
    assert "cret" not in str(raised.value)


def test_a_connection_in_the_wrong_section_is_pointed_out(read: Read) -> None:
    with pytest.raises(SetupError, match=r"\[database\] is not read"):
        open_database(read("[database]\nconnection = sqlite:////tmp/a"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("log_dir = /proc/absent", "Cannot start logging: .*/proc/absent"),
        ("log_config_append = /proc/absent", "Cannot start logging: .*/proc/absent"),
        ("default_log_levels = a=LOUD", "Cannot start logging: .*LOUD"),
        ("logging_default_format_string = %(mesage)s", "format is not usable: .*mesage"),
        ("logging_context_format_string = %(message)", "format is not usable"),
    ],
)
def test_logging_that_cannot_work_stops_the_start(read: Read, line: str, message: str) -> None:
    with logging_restored(), pytest.raises(SetupError, match=message):
        start_logging(read(f"[DEFAULT]\n{line}"))


def test_the_log_begins_with_the_doubts_and_holds_no_secret(read: Read, home: Path) -> None:
    text = f"[DEFAULT]\ndebug = true\nlog_file = {home}/log\n[placement_database]\n"
    text += "connection = hush\nconnection_parameters = password=hush\n"
    with logging_restored():
        start_logging(read(text + "max_retrys = 1"))
        assert logging.getLogger("placement").isEnabledFor(logging.DEBUG)

    log = (home / "log").read_text()
    assert "Did you mean max_retries?" in log
    assert "placement_database.connection " in log
    assert "hush" not in log
