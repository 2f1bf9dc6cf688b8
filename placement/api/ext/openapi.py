"""The API's own description."""

from placement.api import replies
from placement.api.fields import Anything, Map, Object, Schema, Text
from placement.api.microversions import LATEST, Version
from placement.api.parsing import parse_query
from placement.api.replies import Response
from placement.api.routes import Routes

routes = Routes()

_VERSIONS = {version.text: version for version in Version}


class DocumentQuery(Schema):
    version = Text(
        choices=_VERSIONS, load_default=LATEST.text, doc="The microversion to be described."
    )


@routes(
    "GET",
    "/openapi.json",
    None,
    query=Object(DocumentQuery),
    replies={200: Map(Anything(), doc="An OpenAPI 3.1 document.")},
    checks_accept=False,
)
def show_openapi() -> Response:
    """Describe the API in OpenAPI 3.1.

    A document describes one microversion exactly, with all the routes that need none. Routes and
    fields carry `x-min-version`, and routes `x-policy-rule`.
    """
    from placement.api.openapi import document

    described = document(_VERSIONS[parse_query()["version"]])
    return replies.json({**described, "servers": [{"url": replies.link("") or "/"}]})
