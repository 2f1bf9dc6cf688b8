"""What is installed works away from the checkout."""

import os
from pathlib import Path

import pytest

from tests.support import machine
from tests.support.services import RemoteCloud

pytestmark = pytest.mark.system

CHECKOUT = Path(__file__).parents[2]


def uv(*arguments: object, cwd: Path) -> None:
    program = machine.SCRIPTS / "uv"
    machine.run(
        [program if program.exists() else machine.missing("uv", "pip install uv"), *arguments],
        cwd=cwd,
    )


def requirement(source: str, folder: Path) -> object:
    if source == "git":
        if not (CHECKOUT / ".git").exists():
            pytest.skip("This is no git checkout.")
        commit = machine.run(
            [machine.find_program("git", "git"), "rev-parse", "HEAD"], cwd=CHECKOUT
        )
        return f"git+{CHECKOUT.as_uri()}@{commit.strip()}"
    uv("build", "--out-dir", folder, CHECKOUT, cwd=folder)  # The wheel is made from the sdist.
    (wheel,) = folder.glob("*.whl")
    return wheel


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installation_syncs_a_database_and_serves_the_demo(source: str, tmp_path: Path) -> None:
    scripts, port = tmp_path / "venv" / "bin", machine.free_port()
    uv("venv", "--python", machine.SCRIPTS / "python", "venv", cwd=tmp_path)
    uv(
        "pip",
        "install",
        "--python",
        scripts / "python",
        requirement(source, tmp_path),
        cwd=tmp_path,
    )
    away = {"cwd": tmp_path, "env": {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}}
    (tmp_path / "my.conf").write_text(f"[placement_database]\nconnection=sqlite:///{tmp_path}/db\n")
    manage = [scripts / "placement-manage", "--config-file", "my.conf", "db"]

    where = machine.run([scripts / "python", "-c", "import placement; print(placement)"], **away)
    assert str(tmp_path) in where
    machine.run([*manage, "sync"], **away)
    assert machine.run([*manage, "version"], **away).strip() not in ("", "None")

    cloud = RemoteCloud(f"http://127.0.0.1:{port}")
    serve = [scripts / "placement", "serve", "--demo", f"--port={port}", "--data-dir=data"]
    with machine.daemon(serve, tmp_path / "log", cloud.answers, **away):
        owner = cloud.with_headers({"X-Auth-Token": (tmp_path / "data/token").read_text().strip()})
        assert owner.candidates("resources=VCPU:1,MEMORY_MB:1024")
        assert owner.get("/openapi.json").json["paths"]
        assert "VCPU" in machine.run([scripts / "placement", "capacity"], **away)
