"""Finding what would stop the service from starting, without serving."""

import argparse
import logging
import tempfile
from collections.abc import Sequence

from oslo_config import cfg

from placement.api.app import create_app
from placement.cli.management.oslo_command import explained, tell
from placement.cli.serving.data_folder import literal
from placement.errors import SetupError
from placement.wsgi import init_application

LOG = logging.getLogger(__name__)


def main(arguments: Sequence[str] | None = None) -> int:
    """`placement-api`, run as a command."""
    parser = argparse.ArgumentParser(
        prog="placement-api",
        description="This is the WSGI file for mod_wsgi or uWSGI. To serve, run `placement serve`.",
    )
    parser.add_argument(
        "--check",
        action="store_true",
        help="load the application as a WSGI server does, and exit with 1 if that fails",
    )
    options, others = parser.parse_known_args(arguments)
    if others or not options.check:
        parser.error(parser.description or "")
    try:
        init_application()
    except Exception as error:
        tell(f"Error: The service would not start. {explained(error)}")
        return 1
    print("The service would start.")
    return 0


def warn_unless_it_would_start(conf: cfg.ConfigOpts) -> None:
    """Load the application on a temporary database, so that the configured one is not written."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = {
            "connection": literal(f"sqlite:///{folder}/placement.db"),
            "connection_parameters": "",
            "sync_on_startup": True,
        }
        for name, value in scratch.items():
            conf.set_override(name, value, "placement_database")
        try:
            create_app(conf).close()
        except SetupError as error:
            LOG.warning("The service would not start. %s", error)
        finally:
            for name in scratch:
                conf.clear_override(name, "placement_database")
