"""The commands of the manual's pages on capacity, plans and maintenance, on the demo cloud."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from placement.cli.main import main
from placement.cli.serving import demo_cloud
from tests.docs.test_first_steps import blocks, reads_as
from tests.support.reading import serving


@pytest.mark.parametrize("page", ["docs/capacity.rst", "docs/plans.rst", "docs/maintenance.rst"])
def test_its_commands_print_what_it_shows(page, sqlite_cloud, monkeypatch, tmp_path):
    demo_cloud.fill(sqlite_cloud.application.service)
    monkeypatch.chdir(tmp_path)
    text = "".join(b.text for b in blocks(page) if b.language == "console")
    # The jobs that come before this need Nova, and `tests/system/test_maintenance.py` runs them.
    text = text[text.index("$ placement disable") :] if "maintenance" in page else text
    _, *parts = re.split(r"^\$ placement (.*)\n", text, flags=re.MULTILINE)
    assert len(parts) == 2 * text.count("$ ") > 0

    with serving(sqlite_cloud) as env:
        for line, shown in zip(parts[::2], parts[1::2], strict=True):
            command, _, file = line.partition(" > ")
            result = CliRunner().invoke(main, shlex.split(command), None, env, False)

            assert result.exit_code in (0, 1), result.output
            if file:
                Path(file).write_text(result.stdout)
            else:
                assert reads_as(shown, result.stdout), f"{command} printed:\n{result.output}"
