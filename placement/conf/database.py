"""Opening the configured database."""

import dataclasses
import itertools
import logging
import time

from oslo_config import cfg
from sqlalchemy import exc

from placement.model.errors import SetupError
from placement.store.database import Database
from placement.store.engine import DatabaseSettings

LOG = logging.getLogger(__name__)

_SECONDS_A_DAY = 86400


def open_database(conf: cfg.ConfigOpts) -> Database:
    """Waits for it to answer, since a service may be started before its database."""
    options = conf.placement_database
    if not options.connection:
        raise SetupError("No database is configured: set [placement_database] connection.")
    settings = {field.name: options[field.name] for field in dataclasses.fields(DatabaseSettings)}
    database = Database(DatabaseSettings(**settings), conf.placement.history_days * _SECONDS_A_DAY)
    if options.connection_debug >= 50:
        logging.getLogger("sqlalchemy.engine").setLevel(logging.INFO)
    for attempt in itertools.count(1):
        try:
            database.engine.connect().close()
            break
        except exc.DBAPIError as error:
            problem = f"Cannot open the database: {' '.join(str(error.orig).split())}"
            if database.engine.dialect.name == "sqlite" or 0 <= options.max_retries <= attempt:
                raise SetupError(problem) from None
            LOG.warning("%s. Trying again in %d s.", problem, options.retry_interval)
            time.sleep(options.retry_interval)
    return database
