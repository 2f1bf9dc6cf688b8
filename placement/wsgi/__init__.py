"""Entry points for WSGI servers."""

from wsgiref.types import WSGIApplication

from placement.api.parsing import collector_paused
from placement.errors import SetupError


def init_application() -> WSGIApplication:
    """Read the configuration, set up logging, and build the application."""
    # Imports make many objects and little garbage. Collecting meanwhile adds a quarter to them.
    with collector_paused():
        from placement.api.app import create_app
        from placement.api.middleware import workers
        from placement.conf import loading

        try:
            conf = loading.load()
            loading.start_logging(conf)
            workers.share_counts(conf)
            return create_app(conf)
        except SetupError as error:
            raise error.with_traceback(None) from None
