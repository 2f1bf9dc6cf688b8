"""The files in `etc/`."""

import configparser
import re
import runpy
import shlex
from collections.abc import Callable
from pathlib import Path

import pytest
import yaml
from oslo_policy.policy import RuleDefault, Rules

from placement.api import catalog, policy_checks
from placement.cli.commands import serve
from placement.conf.loading import load
from placement.conf.options import OPTIONS

ETC = Path(__file__).parents[2] / "etc"


@pytest.fixture
def uncommented(tmp_path: Path) -> Callable[[str], str]:
    def write(name: str) -> str:
        text = re.sub(r"(?m)^#(?=[\w\"])(?!.*<None>)", "", (ETC / name).read_text())
        (tmp_path / name).write_text(text)
        return str(tmp_path / name)

    return write


def test_the_samples_follow_the_code() -> None:
    for name, text in runpy.run_path(str(ETC / "regenerate.py"))["samples"]().items():
        assert (ETC / name).read_text() == text, "run `python etc/regenerate.py`"


def test_the_sample_configuration_sets_the_defaults(uncommented: Callable[[str], str]) -> None:
    sample, usual = load([uncommented("placement.conf.sample")]), load([])

    assert sample.doubts == []
    assert sample.get_location("max_retries", "placement_database").location.is_user_controlled
    for section in OPTIONS.keys() - {"DEFAULT"}:
        assert dict(sample[section]) == dict(usual[section])


def test_the_sample_policy_sets_the_defaults(uncommented: Callable[[str], str]) -> None:
    written = yaml.safe_load(Path(uncommented("policy.yaml.sample")).read_text())
    entries = {name: policy_checks.entry(RuleDefault(name, it)) for name, it in written.items()}

    defaults = {rule.name: rule.check_str for rule in catalog.policy_defaults()}
    assert {name: entry.check for name, entry in entries.items()} == defaults
    assert list(policy_checks.doubts(entries, defaults, Rules.from_dict(defaults))) == []


def test_the_systemd_unit_gives_only_flags_that_serve_has() -> None:
    unit = configparser.ConfigParser()
    unit.read(ETC / "placement.service")
    _, command, *words = shlex.split(unit["Service"]["ExecStart"].replace("\\\n", ""))

    assert command == "serve"
    assert set(words[::2]) <= {flag for option in serve.command.params for flag in option.opts}
