"""Version discovery."""

from flask import Response

from placement.api import replies
from placement.api.microversions import LATEST, Version
from placement.api.routes import Routes

routes = Routes()


@routes("GET", "/", None, checks_accept=False)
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
