"""Resource classes."""

from flask import Response

from placement.api import replies
from placement.api.call import at_least, service
from placement.api.fields import Object, Schema, Text
from placement.api.microversions import Version
from placement.api.parsing import parse_body, validate
from placement.api.routes import Routes
from placement.api.rules import Rule
from placement.model.names import CUSTOM_NAME_PATTERN, LONGEST_NAME
from placement.store.vocabulary import CLASSES

routes = Routes(since=Version.RESOURCE_CLASSES)

_ALL = "/resource_classes"
_ONE = f"{_ALL}/<name>"


class CustomClass(Schema):
    name = Text(longest=LONGEST_NAME, pattern=CUSTOM_NAME_PATTERN, required=True)


_BODY = Object(CustomClass)


@routes("GET", _ALL, Rule("resource_classes:list"))
def list_classes() -> Response:
    """List resource classes."""
    found = service().database.glance(CLASSES.all)
    shown = [_shown(entry.name) for entry in found]
    return replies.json({"resource_classes": shown}, modified=(e.updated_at for e in found))


@routes("POST", _ALL, Rule("resource_classes:create"), body=_BODY)
def create_class() -> Response:
    """Create a custom resource class."""
    name = parse_body()["name"]
    service().database.write(CLASSES.create, name)
    return replies.located(replies.empty(201), f"{_ALL}/{name}")


@routes("GET", _ONE, Rule("resource_classes:show"))
def show_class(name: str) -> Response:
    """Show a resource class."""
    entry = service().database.glance(CLASSES.get, name)
    return replies.json(_shown(name), modified=[entry.updated_at])


@routes("PUT", _ONE, Rule("resource_classes:update"), body=_BODY, body_until=Version.TRAITS)
def put_class(name: str) -> Response:
    """Create a custom resource class unless it exists. Before 1.7, rename one."""
    if not at_least(Version.PUT_CREATES_CLASS):
        new_name = parse_body()["name"]
        service().database.write(CLASSES.rename, name, new_name)
        return replies.json(_shown(new_name))
    validate(_BODY, {"name": name})
    created = service().database.write(CLASSES.ensure, [name])
    return replies.located(replies.empty(201 if created else 204), f"{_ALL}/{name}")


@routes("DELETE", _ONE, Rule("resource_classes:delete"))
def delete_class(name: str) -> Response:
    """Delete a custom resource class that no inventory uses."""
    service().database.write(CLASSES.delete, name)
    return replies.empty()


def _shown(name: str) -> dict[str, object]:
    return {"name": name, "links": [{"rel": "self", "href": replies.link(f"{_ALL}/{name}")}]}
