"""Opening the configured database."""

import dataclasses
import itertools
import logging
import time

from oslo_config import cfg
from sqlalchemy import exc

from placement.errors import SetupError
from placement.store.db.connections import DatabaseSettings
from placement.store.db.database import Database
from placement.text.spelling import one_line

LOG = logging.getLogger(__name__)

_SECONDS_A_DAY = 86400


def expect_connection(conf: cfg.ConfigOpts) -> None:
    if not conf.placement_database.connection:
        hint = " [database] is not read." if "database" in conf.list_all_sections() else ""
        raise SetupError(f"No database is configured: set [placement_database] connection.{hint}")


def open_database(conf: cfg.ConfigOpts) -> Database:
    """Waits for it to answer, since a service may be started before its database."""
    expect_connection(conf)
    options = conf.placement_database
    settings = {field.name: options[field.name] for field in dataclasses.fields(DatabaseSettings)}
    database = Database(DatabaseSettings(**settings), conf.placement.history_days * _SECONDS_A_DAY)
    if options.connection_debug >= 50:
        logging.getLogger("sqlalchemy.engine").setLevel(logging.INFO)
    expect_answer(database, "the database", options.max_retries, options.retry_interval)
    return database


def expect_answer(database: Database, role: str, tries: int = 1, pause: int = 0) -> None:
    """With negative `tries`, for ever."""
    for attempt in itertools.count(1):
        try:
            database.engine.connect().close()
            return
        except (TypeError, ValueError, OSError, exc.ProgrammingError) as error:
            cause = getattr(error, "orig", error)
            raise SetupError(f"The URL of {role} has a bad parameter: {one_line(cause)}") from None
        except exc.DBAPIError as error:
            problem = f"Cannot open {role}: {one_line(error.orig)}"
            if database.engine.dialect.name == "sqlite" or 0 <= tries <= attempt:
                raise SetupError(problem) from None
            LOG.warning("%s. Trying again in %d s.", problem.rstrip(".?"), pause)
            time.sleep(pause)
