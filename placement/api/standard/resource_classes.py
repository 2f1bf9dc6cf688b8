"""Resource classes."""

from placement.api import replies
from placement.api.call import at_least, service
from placement.api.fields import Array, Object, Schema, Text
from placement.api.microversions import Version
from placement.api.parsing import parse_body, validate
from placement.api.replies import Response
from placement.api.routes import NoBody, Routes
from placement.api.rules import Rule
from placement.api.standard.common import shown_links
from placement.model.names import CUSTOM_NAME_PATTERN, LONGEST_NAME
from placement.store.resources import class_renames
from placement.store.resources.vocabulary import CLASSES

routes = Routes(since=Version.RESOURCE_CLASSES)

_ALL = "/resource_classes"
_ONE = f"{_ALL}/<name>"


class CustomClass(Schema):
    name = Text(
        longest=LONGEST_NAME,
        pattern=CUSTOM_NAME_PATTERN,
        required=True,
        doc="The name that it is to have.",
    )


class ShownClass(Schema):
    name = Text(required=True, doc="The class's name.")
    links = shown_links("Only `self`.")


class ClassList(Schema):
    resource_classes = Array(Object(ShownClass), required=True, doc="Standard and custom.")


_BODY = Object(CustomClass)
_NO_CLASS = {404: "No class has this name."}


@routes("GET", _ALL, Rule("resource_classes:list"), replies={200: Object(ClassList)})
def list_classes() -> Response:
    """List resource classes."""
    found = service().database.read_autocommit(CLASSES.all)
    shown = [_shown(entry.name) for entry in found]
    return replies.json({"resource_classes": shown}, modified=(e.updated_at for e in found))


@routes(
    "POST",
    _ALL,
    Rule("resource_classes:create"),
    body=_BODY,
    replies={201: None},
    refusals={409: "It exists."},
)
def create_class() -> Response:
    """Create a custom resource class."""
    name = parse_body()["name"]
    service().database.write(CLASSES.create, name)
    return replies.located(replies.empty(201), f"{_ALL}/{name}")


@routes(
    "GET",
    _ONE,
    Rule("resource_classes:show"),
    replies={200: Object(ShownClass)},
    refusals=_NO_CLASS,
)
def show_class(name: str) -> Response:
    """Show a resource class."""
    entry = service().database.read_autocommit(CLASSES.get, name)
    return replies.json(_shown(name), modified=[entry.updated_at])


@routes(
    "PUT",
    _ONE,
    Rule("resource_classes:update"),
    body=_BODY,
    body_until=Version.TRAITS,
    replies={
        200: Object(ShownClass, until=Version.TRAITS, doc="It was renamed."),
        201: NoBody(since=Version.PUT_CREATES_CLASS, doc="It was created."),
        204: NoBody(since=Version.PUT_CREATES_CLASS, doc="It existed."),
    },
    refusals={
        400: "The name is not `CUSTOM_` followed by capitals, digits and underscores.",
        404: "Before 1.7: no class has this name.",
        409: "Before 1.7: the new name is taken.",
    },
)
def put_class(name: str) -> Response:
    """Create a custom resource class unless it exists. Before 1.7, rename one."""
    if not at_least(Version.PUT_CREATES_CLASS):
        new_name = parse_body()["name"]
        service().database.write(class_renames.rename, name, new_name)
        return replies.json(_shown(new_name))
    validate(_BODY, {"name": name})
    created = service().database.write(CLASSES.ensure, [name])
    return replies.located(replies.empty(201 if created else 204), f"{_ALL}/{name}")


@routes(
    "DELETE",
    _ONE,
    Rule("resource_classes:delete"),
    replies={204: None},
    refusals={400: "It is a standard class.", **_NO_CLASS, 409: "An inventory uses it."},
)
def delete_class(name: str) -> Response:
    """Delete a custom resource class that no inventory uses."""
    service().database.write(CLASSES.delete, name)
    return replies.empty()


def _shown(name: str) -> dict[str, object]:
    return {"name": name, "links": [{"rel": "self", "href": replies.link(f"{_ALL}/{name}")}]}
