"""The WSGI application: the service, its routes, and the layers around them."""

from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from oslo_config import cfg

from placement.api import catalog
from placement.api.dispatch import Dispatcher
from placement.api.middleware import auth, cors, proxy, requestlog
from placement.api.policy import Policy
from placement.api.service import Service


class Application:
    def __init__(self, service: Service) -> None:
        self.service = service
        conf = service.conf
        app = auth.guarded(Dispatcher(service), conf, catalog.operations())
        if conf.cors.allowed_origin:
            app = cors.Cors(app, conf)
        app = requestlog.logged(app)
        if conf.oslo_middleware.enable_proxy_headers_parsing:
            app = proxy.behind_proxy(app)
        self._app = app

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        return self._app(environ, start_response)

    def close(self) -> None:
        self.service.close()


def create_app(conf: cfg.ConfigOpts) -> Application:
    return Application(Service(conf, Policy(conf, catalog.policy_defaults())))
