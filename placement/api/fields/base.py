"""What every field has: its microversions, its `doc`, and its ways of failing and showing."""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from marshmallow import ValidationError, fields

from placement.api.microversions import LATEST, Version
from placement.errors import quoted, violation

MISSING_KEY = "missing key"

Show = Callable[[Any], Any]


def fail(keyword: str, message: str) -> NoReturn:
    raise ValidationError(violation(keyword, message))


class Field(fields.Field[Any]):
    """Exists from microversion `since` to `until`. Other keywords are marshmallow's.

    In a reply, a field shows the record's attribute of its own name, unless `read` gives another,
    such as "provider.uuid", or a function of the record.
    """

    json_type = ""
    python_types: tuple[type, ...] = ()

    def __init__(
        self,
        *arguments: Any,
        doc: str = "",
        since: Version = Version.FIRST,
        until: Version = LATEST,
        bounds: Mapping[str, object] | None = None,
        read: str | Show | None = None,
        **options: Any,
    ) -> None:
        self.since, self.until, self.read = since, until, read
        metadata = {**(bounds or {}), "description": doc or None}
        options["metadata"] = {key: value for key, value in metadata.items() if value is not None}
        options["error_messages"] = {"required": MISSING_KEY, "null": self._mistyped(None)}
        super().__init__(*arguments, **options)

    def exists_at(self, version: Version) -> bool:
        return self.since <= version <= self.until

    def at(self, version: Version) -> "Field":
        """This field as it is at one microversion."""
        return self

    def shower(self) -> Show | None:
        """What turns a value other than None into JSON's types. None if it is shown as it is."""
        return None

    def _mistyped(self, value: object) -> str:
        return violation("type", f"{quoted(value)} is not of type '{self.json_type}'")

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> Any:
        """The method that marshmallow's manual has a custom field implement."""
        if self.python_types and type(value) not in self.python_types:
            raise ValidationError(self._mistyped(value))
        return self._load(value)

    def _load(self, value: Any) -> Any:
        """Check and convert a value that has the right type."""
        return value
