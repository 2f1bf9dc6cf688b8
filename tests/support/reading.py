"""For tests of the routes and commands that read a whole cloud."""

import contextlib
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from tests.support.cloud import Cloud
from tests.support.services import LocalCloud

HOUR, DAY = 3600, 86400


def every(cloud: Cloud, path: str | None, key: str) -> list[Any]:
    """The items of all pages."""
    items = []
    while path:
        page = cloud.get(path).json
        items += page[key]
        path = page["next"]
    return items


def run_sql(cloud: LocalCloud, statement: str, **parameters: object) -> Any:
    """The first value that it returns, if any."""
    engine = sa.create_engine(cloud.database_url, poolclass=sa.NullPool)
    with engine.begin() as connection:
        result = connection.execute(sa.text(statement), parameters)
        return result.scalar() if result.returns_rows else None


def make_older(cloud: LocalCloud, seconds: float, *consumers: str) -> None:
    ageing = "UPDATE consumers SET created_at = created_at - :by, updated_at = updated_at - :by"
    for uuid in consumers:
        run_sql(cloud, f"{ageing} WHERE uuid = :uuid", by=seconds, uuid=uuid)


@contextlib.contextmanager
def recorded_statements() -> Iterator[list[str]]:
    """The SQL that this process sends meanwhile."""
    statements: list[str] = []

    def record(connection: object, cursor: object, statement: str, *_: object) -> None:
        statements.append(statement)

    sa.event.listen(sa.Engine, "before_cursor_execute", record)
    try:
        yield statements
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", record)
