"""One of Nova's flavors, as its API or any version of its command line prints it."""

import re
from typing import Any

import marshmallow

from placement.api.fields import Integer, Map, Object, Schema, Text
from placement.model.inventory import MAX_AMOUNT
from placement.model.names import LONGEST_NAME
from placement.nova.flavor import Flavor, printed_fields

_MOST_EXTRA_SPECS = 1000
_LONGEST_SPEC = 255
_LONGEST_PRINTED = 2**16
_PRINTED_SPEC = re.compile(r"([^=]+)='(.*?)'(?:, ?|$)")


class _Size(Integer):
    """Nova gives no swap as "", and some clients print numbers as text."""

    def __init__(self, **options: Any) -> None:
        super().__init__(0, MAX_AMOUNT, **options)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> Any:
        if isinstance(value, str) and re.fullmatch(r"[0-9]{0,18}", value.strip()):
            value = int(value.strip() or 0)
        return super()._deserialize(value, attr, data, **options)


class _SpecValue(Text):
    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> Any:
        text = str(value) if isinstance(value, int | float) else value
        return super()._deserialize(text, attr, data, **options)


class _ExtraSpecs(Map):
    """Older command lines print them as one text: `a='1', b='2'`."""

    def __init__(self, **options: Any) -> None:
        value, key = _SpecValue(0, _LONGEST_SPEC), Text(1, _LONGEST_SPEC)
        super().__init__(value, keys=key, allow_none=True, **options)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> Any:
        if isinstance(value, str):
            value = _printed_specs(value)
        if isinstance(value, dict) and len(value) > _MOST_EXTRA_SPECS:
            raise marshmallow.ValidationError(f"there may be at most {_MOST_EXTRA_SPECS}")
        return super()._deserialize(value, attr, data, **options)


def _printed_specs(text: str) -> dict[str, str]:
    specs, start = {}, 0
    while start < len(text):
        match = _PRINTED_SPEC.match(text, start)
        if match is None:
            raise marshmallow.ValidationError("expected an object, or key='value', key='value'")
        specs[match[1]], start = match[2], match.end()
    return specs


class FlavorFields(Schema):
    class Meta:
        unknown = marshmallow.EXCLUDE

    vcpus = _Size(required=True)
    ram = _Size(required=True, doc="In MiB.")
    disk = _Size(allow_none=True, doc="In GiB. Give 0 for a server that boots from a volume.")
    ephemeral = _Size(allow_none=True, doc="In GiB. Also as `OS-FLV-EXT-DATA:ephemeral`.")
    swap = _Size(allow_none=True, doc="In MiB.")
    extra_specs = _ExtraSpecs()
    properties = _ExtraSpecs(doc="The command line's name for `extra_specs`.")


class FlavorField(Object):
    def _load(self, value: dict[str, Any]) -> Flavor:
        # Nova's API wraps it in `flavor`, and the command line's lists have `RAM` and `VCPUs`.
        inner = value["flavor"] if isinstance(value.get("flavor"), dict) else value
        plain = {key.lower().removeprefix("os-flv-ext-data:"): v for key, v in inner.items()}
        given = super()._load(plain)
        specs = {**(given.pop("properties", None) or {}), **(given.pop("extra_specs", None) or {})}
        sizes = {key: size or 0 for key, size in given.items()}
        name = plain.get("original_name") or plain.get("name") or ""
        return Flavor(**sizes, extra_specs=specs, name=str(name)[:LONGEST_NAME])


class FlavorText(Text):
    """The name of a saved flavor or, in several lines, a flavor as the command line prints it."""

    _name, _flavor = Text(1, LONGEST_NAME), FlavorField(FlavorFields)

    def __init__(self) -> None:
        super().__init__(1, _LONGEST_PRINTED, stored=False)

    def _load(self, value: str) -> Any:
        if "\n" not in value and "\r" not in value:
            return self._name.deserialize(value)
        try:
            return self._flavor.deserialize(printed_fields(super()._load(value)))
        except ValueError as error:
            raise marshmallow.ValidationError(str(error)) from None
