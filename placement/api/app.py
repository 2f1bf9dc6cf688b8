"""The WSGI application: the service, its routes, and the layers around them."""

import gc
from collections.abc import Iterable
from dataclasses import replace
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from oslo_config import cfg

from placement.api import catalog
from placement.api.dispatch import Dispatcher
from placement.api.middleware import auth, proxy, requestlog
from placement.api.middleware.metrics import Meter
from placement.api.policy import Policy
from placement.api.service import Service

# A large claim makes thousands of objects that die with it. At Python's 700, walking them takes a
# twentieth of its time. The other two keep full collections about as frequent as they were.
_COLLECTOR_THRESHOLDS = 10_000, 2, 2


class Application:
    def __init__(self, service: Service) -> None:
        gc.set_threshold(*_COLLECTOR_THRESHOLDS)
        self.service = service
        conf, database = service.conf, service.database
        database.begin_serving(conf.placement_database.request_timeout)
        operations = catalog.operations()
        if conf.api.public_metrics:
            operations = [
                replace(op, rule=None) if op.path == "/metrics" else op for op in operations
            ]
        app = auth.guarded(Dispatcher(service, operations), conf, operations, database)
        if conf.cors.allowed_origin:
            app = _cross_origin(app, conf)
        app = requestlog.logged(app, Meter(database))
        if conf.oslo_middleware.enable_proxy_headers_parsing:
            app = proxy.behind_proxy(app)
        self._app = app

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        return self._app(environ, start_response)

    def close(self) -> None:
        self.service.close()


def create_app(conf: cfg.ConfigOpts) -> Application:
    return Application(Service(conf, Policy(conf, catalog.policy_defaults())))


def _cross_origin(app: WSGIApplication, conf: cfg.ConfigOpts) -> WSGIApplication:
    from oslo_middleware.cors import CORS  # It is slow to import, and seldom used.

    # Given our configuration, it would register the options again with defaults of its own.
    middleware = CORS(app, cfg.ConfigOpts())
    middleware.add_origin(**conf.cors)
    return middleware
