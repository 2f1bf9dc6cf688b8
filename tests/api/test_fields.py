import marshmallow
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from marshmallow import ValidationError

from placement.api import fields
from placement.api.fields import Array, Integer, Map, Number, Object, OneOf, Schema, Text
from placement.api.microversions import LATEST, Version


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


scalars = st.sampled_from([None, True, 0, 1, 2, 1.0, 2.5, "", "a", "long", {"a": 1}, {"a": 10}])
keys = st.sampled_from(["name", "size", "from", "source", "odd", "children", "late", "other"])
trees = st.recursive(
    st.dictionaries(keys, scalars, max_size=2).map(lambda tree: {"name": "a", **tree})
    | st.dictionaries(keys, scalars),
    lambda inner: st.builds(lambda tree, more: {**tree, "children": more}, inner, st.lists(inner)),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(trees)
def test_an_object_loads_and_refuses_as_marshmallow_would(tree):
    assert outcome(Object(Tree).deserialize, tree) == outcome(Tree().load, tree)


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
    with pytest.raises(ValidationError, match=f"'late': ..{fields.UNKNOWN_KEY}"):
        Object(Tree).at(Version.FIRST).deserialize(tree)


@pytest.mark.parametrize(
    ("value", "complaint"),
    [("4", "not of type 'integer' or 'object'"), (0, "minimum of 1"), ({"a": 10}, "maximum of 9")],
)
def test_alternatives_complain_as_the_one_that_was_meant(value, complaint):
    with pytest.raises(ValidationError, match=complaint):
        OneOf(Integer(1), Map(Number(0, 9))).deserialize(value)


def test_only_a_few_of_many_unknown_keys_are_reported():
    _, problems = outcome(
        Object(Tree).deserialize, dict.fromkeys(["name", *map(str, range(99))], "a")
    )

    assert list(problems) == [str(number) for number in range(fields.MOST_VIOLATIONS)]
