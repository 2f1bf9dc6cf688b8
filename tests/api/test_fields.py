from types import SimpleNamespace as Record

import marshmallow
import pytest
from marshmallow import ValidationError

from placement.api import fields
from placement.api.fields import Array, Integer, Map, Number, Object, OneOf, Schema, Text
from placement.api.microversions import LATEST, Version
from placement.text.mistakes import MOST_MISTAKES


class Tree(Schema):
    name = Text(1, 3, required=True)
    size = OneOf(Integer(1), Map(Number(0, 9)), allow_none=True)
    source = Text(data_key="from", load_default="here")
    odd = Integer(validate=marshmallow.validate.OneOf([1, 3]))
    children = Array(Object(lambda: Tree))
    late = Integer(since=Version.TREES)


def outcome(load, value):
    try:
        return load(value)
    except ValidationError as error:
        return "refused", error.messages


def test_what_is_sound_in_a_refused_object_keeps_its_place():
    with pytest.raises(ValidationError) as raised:
        Object(Tree).deserialize({"name": "a", "children": [5, {"name": "b", "odd": 2}]})

    bad, partial = raised.value.valid_data["children"]
    assert (bad, partial) == (marshmallow.missing, {"name": "b", "source": "here"})


def test_a_fields_own_validator_is_run():
    assert outcome(Object(Tree).deserialize, {"name": "a", "odd": 2})[0] == "refused"


def test_a_schemas_hooks_are_run():
    class Doubled(Schema):
        size = Integer()

        @marshmallow.post_load
        def double(self, data, **_):
            return data["size"] * 2

    assert Object(Doubled).deserialize({"size": 2}) == 4


@pytest.mark.parametrize(
    ("policy", "loaded"), [(marshmallow.EXCLUDE, {}), (marshmallow.INCLUDE, {"other": 1})]
)
def test_a_schema_may_let_unknown_keys_pass(policy, loaded):
    class Open(Schema):
        class Meta:
            unknown = policy

    assert Object(Open).deserialize({"other": 1}) == loaded


def test_a_microversion_holds_at_every_depth():
    tree = {"name": "a", "children": [{"name": "b", "children": [{"name": "c", "late": 1}]}]}

    assert Object(Tree).at(LATEST).deserialize(tree)["children"][0]["children"][0]["late"] == 1
    with pytest.raises(ValidationError, match=r"'late': \[UnknownKey"):
        Object(Tree).at(Version.FIRST).deserialize(tree)


@pytest.mark.parametrize(
    ("value", "complaint"),
    [("4", "not of type 'integer' or 'object'"), (0, "minimum of 1"), ({"a": 10}, "maximum of 9")],
)
def test_alternatives_complain_as_the_one_that_was_meant(value, complaint):
    with pytest.raises(ValidationError, match=complaint):
        OneOf(Integer(1), Map(Number(0, 9))).deserialize(value)


def test_only_the_first_of_many_unknown_keys_are_reported():
    _, problems = outcome(
        Object(Tree).deserialize, dict.fromkeys(["name", *map(str, range(999))], "a")
    )

    assert list(problems) == [str(number) for number in range(MOST_MISTAKES)]


def test_loading_stops_after_many_mistakes_however_they_are_nested():
    tree = {}
    for _ in range(4):
        tree = {"name": "a", "children": [tree] * 9}

    _, problems = outcome(Object(Tree).deserialize, tree)

    assert MOST_MISTAKES <= len(list(fields.violations(problems))) < 2 * MOST_MISTAKES


class Shelf(Schema):
    name = Text(required=True, read="label.text")
    size = Integer(required=True, read=lambda shelf: len(shelf.books))
    source = Text(required=True, allow_none=True, data_key="from")
    note = Text()
    owner = Text(allow_none=True)
    parts = Map(Array(Object(lambda: Shelf, allow_none=True)))


def test_a_schema_shows_its_own_fields_of_a_record_and_no_others():
    shelf = Record(label=Record(text="top"), books="abc", source=None, note=None, secret=1)
    show = Object(Shelf).shower()

    assert show(shelf) == {"name": "top", "size": 3, "from": None}
    assert show(fields.extended(shelf, size=0, owner=None, parts={"left": (shelf, None)})) == {
        "name": "top",
        "size": 0,
        "from": None,
        "owner": None,
        "parts": {"left": [{"name": "top", "size": 3, "from": None}, None]},
    }


def test_a_schema_shows_a_dict_by_the_names_of_its_fields():
    show = Object(Shelf).shower()

    shown = show({"name": "top", "size": 0, "source": "a", "note": "", "secret": 1})

    assert shown == {"name": "top", "size": 0, "from": "a", "note": ""}
    with pytest.raises(KeyError, match="size"):
        show({"name": "top"})
