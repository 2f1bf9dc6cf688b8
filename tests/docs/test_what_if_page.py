"""The manual's three questions, on the demo cloud."""

import shlex

import pytest

from placement.cli.serving import demo_cloud
from tests.docs.test_first_steps import blocks, reads_as
from tests.support.reading import placement

BLOCKS = blocks("docs/what-if.rst")
QUESTIONS = {file.caption: (file, run) for file, run in zip(BLOCKS[::2], BLOCKS[1::2], strict=True)}


@pytest.mark.parametrize("name", ["buy.yaml", "retire.yaml", "ratio.yaml"])
def test_each_question_prints_what_the_page_shows(name, sqlite_cloud, monkeypatch, tmp_path):
    demo_cloud.fill(sqlite_cloud.application.service)
    monkeypatch.chdir(tmp_path)
    file, run = QUESTIONS[name]
    (tmp_path / name).write_text(file.text)
    command, _, shown = run.text.removeprefix("$ placement ").partition("\n")

    result = placement(sqlite_cloud, *shlex.split(command), status=int("Stranded" in shown))

    assert reads_as(shown, result.stdout), result.stdout
