from collections.abc import Iterator

import pytest

from tests.support.moving_nova import MovingNova
from tests.support.reading import placement
from tests.support.real_nova import write_clouds


@pytest.fixture
def nova(sqlite_cloud, tmp_path, monkeypatch) -> Iterator[MovingNova]:
    """A stand-in with the hosts cn1 to cn3, of 16 vCPUs each."""
    with MovingNova(sqlite_cloud).serving() as stand_in:
        for name, value in write_clouds(tmp_path, stand_in.url, "").items():
            monkeypatch.setenv(name, value)
        for name in ("cn1", "cn2", "cn3"):
            stand_in.add_host(name)
        yield stand_in


@pytest.fixture
def run(nova):
    """Runs a command with --nova --yes, and returns what it printed."""

    def command(*words: object, status: int = 0) -> str:
        return placement(nova.cloud, *words, "--nova", "--yes", status=status).stdout

    return command
