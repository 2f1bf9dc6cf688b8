"""The commands of the manual's page on modelling."""

import re
import shlex

from tests.docs.test_first_steps import ROOT, blocks, reads_as
from tests.support.reading import placement


def test_its_commands_print_what_it_shows(sqlite_cloud, monkeypatch) -> None:
    monkeypatch.chdir(ROOT)
    text = "".join(b.text for b in blocks("docs/modelling.rst") if b.language == "console")
    _, *parts = re.split(r"^\$ placement (.*)\n", text, flags=re.MULTILINE)

    for command, shown in zip(parts[::2], parts[1::2], strict=True):
        printed = placement(sqlite_cloud, *shlex.split(command)).output
        assert reads_as(shown, printed), printed

    assert sqlite_cloud.get("/ext/capacity").json["hosts"] == 250
    assert len((ROOT / "etc/examples/cloud.yaml").read_text().splitlines()) < 60
    assert placement(sqlite_cloud, "apply", "etc/examples/cloud.yaml").output == ""
    placement(sqlite_cloud, "fit", "resources=VCPU:4,DISK_GB:100", "--in", "rack06", status=1)
