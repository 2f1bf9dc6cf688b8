"""api-ref/ says what the code does. `python -m tests.tools.api_ref` mends most failures here."""

import ast
import re
import sys
from pathlib import Path

import pytest

import placement
from placement.api import openapi
from tests.support import machine
from tests.support.conformance import expect_conforming
from tests.tools.api_ref import files, overviews, pages, rst, tour


@pytest.fixture(scope="module")
def examples():
    return tour.record()


def test_the_files_are_what_the_code_generates(examples):
    wanted, found = files.generate(examples), files.on_disk()

    stale = sorted(path.name for path in {*wanted, *found} if wanted.get(path) != found.get(path))

    assert not stale, f"Run `{files.COMMAND}`"


def test_every_route_is_on_one_page():
    listed = [pages.line(operation) for page in pages.PAGES for operation in page.operations]

    assert sorted(listed) == sorted(map(pages.line, openapi.documented()))


def test_every_route_has_an_example_that_succeeds(examples):
    shown = {pages.line(example.operation) for example in examples if example.reply.status < 300}

    assert shown == set(map(pages.line, openapi.documented()))


def test_every_example_matches_its_declared_schema(examples):
    for example in examples:
        expect_conforming(example.operation, example.version, example.reply)


RAISERS = re.compile(
    r"(Error|Invalid|Conflict|Forbidden|NotFound|TooComplex|Unavailable|bad_query|error|__init__)$"
)


def given_as_codes(node):
    match node:
        case ast.Assign(targets=[ast.Name("default_code")]):
            return [node.value]
        case ast.Call() if RAISERS.search(ast.unparse(node.func)):
            return [*node.args[1:], *(word.value for word in node.keywords if word.arg == "code")]
    return []


def codes_in(source):
    given = (value for node in ast.walk(ast.parse(source)) for value in given_as_codes(node))
    texts = (value.value for value in given if isinstance(value, ast.Constant))
    return {text for text in texts if re.fullmatch(r"[a-z]+[_.][a-z_.]+", str(text))}


def test_the_table_of_codes_has_just_those_that_are_raised():
    sources = Path(placement.__file__).parent.rglob("*.py")

    assert set(overviews.CODES) == {code for s in sources for code in codes_in(s.read_text())}


def test_the_routes_name_only_codes_that_exist():
    reasons = " ".join(why for op in openapi.documented() for why in (op.refusals or {}).values())

    assert set(re.findall(r"`placement\.([a-z_.]+)`", reasons)) <= set(overviews.CODES)


def test_text_from_the_code_is_not_taken_for_markup():
    assert rst.prose("2 * `a*b_` or c_ | d_e") == r"2 \* ``a*b_`` or c\_ \| d_e"


@pytest.mark.system
def test_sphinx_builds_it_without_a_warning(tmp_path):
    machine.run([sys.executable, "-m", "sphinx", "-W", "-n", "-q", files.FOLDER, tmp_path])

    assert "GET /allocation_candidates" in (tmp_path / "candidates.html").read_text()
