import pytest

from tests.support.nova_stand_in import NovaStandIn
from tests.support.real_nova import write_clouds
from tests.support.synced import SyncedCloud


@pytest.fixture
def synced(sqlite_cloud, tmp_path, monkeypatch):
    with NovaStandIn(version="2.100").serving() as stand_in:
        for name, value in write_clouds(tmp_path, stand_in.url, "").items():
            monkeypatch.setenv(name, value)
        yield SyncedCloud(sqlite_cloud, stand_in)
