"""A command does what was asked: no part of its line is dropped, and no harm is done in silence."""

import click
import pytest
from click.testing import CliRunner

from placement.cli.commands import claim as claim_command
from placement.cli.main import check_repeats, main
from tests.support.claims import claim, mover, path_of
from tests.support.reading import commands, placement


def test_no_option_of_any_command_drops_a_value_in_silence(capsys) -> None:
    for words, command in commands():
        if isinstance(command, click.Group):
            continue
        for option in command.params:
            if isinstance(option, click.Option) and not (option.is_flag or option.multiple):
                first, last = option.opts[0], option.opts[-1]
                top = main.get_command(click.Context(main), words[0])
                try:
                    check_repeats(top, [*words[1:], first, "a", "--json", f"{last}=b"])
                    said = capsys.readouterr().err
                except click.UsageError as error:
                    said = error.message
                assert first in said, words


def test_a_second_flavor_is_refused() -> None:
    result = CliRunner().invoke(main, ["fit", "--flavor", "a", "--flavor", "b"])

    assert (result.exit_code, result.stdout) == (2, "")
    assert "--flavor takes one value" in result.stderr


def test_a_setting_may_be_overridden_and_a_value_may_be_repeated(sqlite_cloud) -> None:
    for name in ("cn1", "cn2"):
        sqlite_cloud.add_host(name)

    result = placement(
        sqlite_cloud, "tree", "--limit", 1, "--limit", 2, "--name", "cn", "--name", "cn"
    )

    assert "cn2" in result.stdout
    assert result.stderr == "Warning: --limit is given more than once, and the last one counts.\n"


@pytest.fixture
def move(sqlite_cloud):
    consumer = sqlite_cloud.allocate(sqlite_cloud.add_host(VCPU=2), VCPU=1)
    sqlite_cloud.add_host(VCPU=2)
    return claim(sqlite_cloud, mover(consumer)), consumer


def test_releasing_a_confirmed_claim_asks_on_a_terminal(sqlite_cloud, monkeypatch) -> None:
    sqlite_cloud.add_host(VCPU=4)
    made = claim(sqlite_cloud, "resources=VCPU:1").json
    consumer, release = made["members"][0]["consumer"], ["claim", "release", made["uuid"]]
    monkeypatch.setattr(claim_command, "at_terminal", lambda: True)

    declined = placement(sqlite_cloud, *release, stdin="n\n", status=2)

    assert "Free all that is held by 1 consumer?" in declined.stderr
    assert sqlite_cloud.allocations(consumer)
    assert "Freed 1 consumer." in placement(sqlite_cloud, *release, "--yes").stderr
    assert not sqlite_cloud.allocations(consumer)


def test_releasing_a_confirmed_move_frees_nothing(sqlite_cloud, move, monkeypatch) -> None:
    made, consumer = move
    sqlite_cloud.request("POST", f"{path_of(made)}/confirm")
    monkeypatch.setattr(claim_command, "at_terminal", lambda: True)

    result = placement(sqlite_cloud, "claim", "release", made.json["uuid"])

    assert "Free" not in result.stderr
    assert sqlite_cloud.allocations(consumer)


def test_undoing_a_move_asks_nothing_and_says_so(sqlite_cloud, move, monkeypatch) -> None:
    made, consumer = move
    monkeypatch.setattr(claim_command, "at_terminal", lambda: True)

    result = placement(sqlite_cloud, "claim", "release", made.json["uuid"])

    assert result.stderr == "Undid the move of 1 consumer.\n"
    assert sqlite_cloud.allocations(consumer)
