"""A selection of hosts, as `/ext` routes take it."""

from typing import Any

from marshmallow import ValidationError

from placement.api.ext.common import without_zones
from placement.api.fields import Array, Object, Schema, Text
from placement.model.selection import MOST_SELECTED, Selection

_MOST_CONDITIONS, _LONGEST_CONDITION = 100, 10_000
_LONGEST_PATTERN = 255


class HostSelection(Schema):
    hosts = Array(
        Text(1, _LONGEST_PATTERN),
        1,
        MOST_SELECTED,
        doc="Names, UUIDs or patterns such as `r03-*`. A host must match one of them.",
    )
    member_of = Array(
        Text(1, _LONGEST_CONDITION),
        0,
        _MOST_CONDITIONS,
        doc="Aggregates or zones: `rack3`, `!rack3` or `in:rack3,rack4`. All must hold.",
    )
    traits = Array(
        Text(1, _LONGEST_CONDITION),
        0,
        _MOST_CONDITIONS,
        doc="`CUSTOM_A`, `!CUSTOM_A` or `in:CUSTOM_A,CUSTOM_B`. All must hold.",
    )


class SelectionField(Object):
    """Loads a `Selection`."""

    def __init__(self, **options: Any) -> None:
        super().__init__(HostSelection, **options)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> Selection:
        given = super()._deserialize(value, attr, data, **options)
        if not any(given.values()):
            # A script whose list came out empty must not drain or disable the whole cloud.
            raise ValidationError(
                "a selection needs hosts, member_of or traits; for every host, give hosts ['*']"
            )
        selection = Selection(**{key: tuple(values) for key, values in given.items()})
        return selection._replace(member_of=without_zones(selection.member_of))
