"""Version discovery."""

from placement.api import replies
from placement.api.fields import Array, Object, Schema, Text
from placement.api.microversions import LATEST, Version
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.standard.common import shown_links

routes = Routes()


class MajorVersion(Schema):
    id = Text(required=True, doc="Always `v1.0`.")
    max_version = Text(required=True, doc="The highest microversion.")
    min_version = Text(required=True, doc="The lowest.")
    status = Text(required=True, doc="Always `CURRENT`.")
    links = shown_links("Only `self`, with an empty path.")


class Versions(Schema):
    versions = Array(Object(MajorVersion), required=True, doc="There is one.")


@routes("GET", "/", None, checks_accept=False, replies={200: Object(Versions)})
def list_versions() -> Response:
    """Show the range of microversions."""
    version = {
        "id": "v1.0",
        "max_version": LATEST.text,
        "min_version": Version.FIRST.text,
        "status": "CURRENT",
        "links": [{"rel": "self", "href": ""}],
    }
    return replies.json({"versions": [version]})
