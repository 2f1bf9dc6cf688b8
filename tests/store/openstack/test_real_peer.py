"""Moving in from the real OpenStack Placement, and back."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
import sqlalchemy as sa

from tests.support import databases
from tests.support.databases import Engine
from tests.support.managing import manage
from tests.support.peer import dump, fill, peer_command, peer_url, reads, running_peer
from tests.support.services import LocalCloud

pytestmark = pytest.mark.system


def structure(url: str) -> dict[str, Any]:
    """Without collations, which we state on MySQL where the peer takes the server's."""

    def keys(found: list[Any], *fields: str) -> list[str]:
        return sorted(repr([item[field] for field in fields]) for item in found)

    with databases.connect(url) as connection:
        inspector = sa.inspect(connection)
        return {
            table: (
                {
                    c["name"]: (
                        str(c["type"]).partition(" COLLATE")[0],
                        c["nullable"],
                        c["default"],
                    )
                    for c in inspector.get_columns(table)
                },
                inspector.get_pk_constraint(table)["constrained_columns"],
                keys(inspector.get_indexes(table), "name", "column_names"),
                keys(inspector.get_unique_constraints(table), "name", "column_names"),
                keys(inspector.get_foreign_keys(table), "constrained_columns", "referred_table"),
            )
            for table in inspector.get_table_names()
        }


def test_reads_are_the_same_here_after_import_and_on_the_peer_after_export(
    engine: Engine, start_cloud: Callable[..., LocalCloud], tmp_path: Path
) -> None:
    original, returned = engine.create_database(), engine.create_database()
    peer_command(original, "placement-manage", "db", "sync")
    with running_peer(original, tmp_path) as peer:
        fill(peer)
        expected = reads(peer)
    rows = dump(original)
    ours = start_cloud(engine.create_database())

    manage(ours.config_file, "db", "import", peer_url(original))

    assert reads(ours) == expected
    assert dump(original) == rows

    manage(ours.config_file, "db", "export", peer_url(returned))

    assert structure(returned) == structure(original)
    peer_command(returned, "placement-manage", "db", "sync")
    peer_command(returned, "placement-status", "upgrade", "check")
    with running_peer(returned, tmp_path) as peer:
        assert reads(peer) == expected
        # A new row in every table: the ids go on from those that were exported.
        host = peer.add_host(traits=["CUSTOM_NEW"], aggregates=[peer.providers()[0]], CUSTOM_NEW=2)
        peer.allocate(host, project_id="new", user_id="new", consumer_type="NEW", CUSTOM_NEW=1)
        assert peer.usages(host) == {"CUSTOM_NEW": 1}
