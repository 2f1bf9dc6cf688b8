"""What is offered beyond the standard API."""

from flask import Response

from placement.api import catalog, replies
from placement.api.fields import Array, Object, Schema, Text
from placement.api.routes import Routes
from placement.api.rules import ext_reading

routes = Routes()


class Offer(Schema):
    method = Text(required=True)
    path = Text(required=True, read=lambda operation: replies.link(operation.path_template))
    summary = Text(required=True)


class Offers(Schema):
    routes = Array(Object(Offer), required=True)


@routes("GET", "/ext", ext_reading("list"), replies={200: Object(Offers)})
def list_extensions() -> Response:
    """List the routes beyond the standard API."""
    return replies.shown(routes=[op for op in catalog.operations() if op.path.startswith("/ext/")])
