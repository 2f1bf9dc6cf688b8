import os
import subprocess
from pathlib import Path

import pytest

from placement.api import catalog, openapi
from placement.api.microversions import LATEST, Version
from tests.support import fuzzing, machine

pytestmark = pytest.mark.system

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)


@pytest.mark.parametrize(
    ("kind", "version"),
    # PostgreSQL is the strictest about text and numbers. 1.6 has the old shape of every body.
    [("postgresql", LATEST), ("sqlite", Version.TRAITS)],
    ids=["postgresql-1.39", "sqlite-1.6"],
)
def test_schemathesis_finds_no_server_error_and_no_undeclared_reply(
    engine_of, start_server, tmp_path, kind, version
):
    program = machine.SCRIPTS / "schemathesis"
    if not program.exists():
        machine.missing("schemathesis", "pip install schemathesis")
    # Or gunicorn would refuse a long query itself, in HTML.
    env = {"GUNICORN_CMD_ARGS": "--limit-request-line=0"}
    server, log = start_server(engine_of(kind).create_database(), env=env), tmp_path / "statuses"
    wanted = [
        f"{operation.method} {operation.path_template}"
        for operation in openapi.documented()
        if operation.since <= version and (version == LATEST or not catalog.is_extension(operation))
    ]
    command = [program, "run", f"{server.url}/openapi.json?version={version.text}"]
    command += ["--header=X-Auth-Token:admin", "--header=X-Roles:admin,service"]
    command += [f"--header=OpenStack-API-Version:placement {version.text}"]
    command += [f"--checks={','.join(CHECKS)}", "--phases=coverage,fuzzing", "--no-shrink"]
    command += ["--generation-database=none", "--suppress-health-check=all", "--warnings=off"]
    command += ["--continue-on-failure", f"--request-timeout={machine.PATIENCE_SECONDS}"]
    environment = {
        **os.environ,
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "SCHEMATHESIS_HOOKS": "tests.support.grounding",
        "GROUNDING_URL": server.url,
        "GROUNDING_LOG": str(log),
    }

    # Whether a drawn request is a valid one is partly chance, so a route that took none gets more.
    left = set(wanted)
    for number, examples in enumerate((10, 50, 250)):
        more = [f"--seed={fuzzing.SEED + number}", f"--max-examples={examples * fuzzing.SCALE}"]
        more += [f"--include-name={name}" for name in sorted(left)]
        run = subprocess.run(
            command + more, env=environment, cwd=tmp_path, capture_output=True, text=True
        )
        print(run.stdout, run.stderr)
        assert run.returncode == 0, f"The server's log is {server.log}"
        left -= {line[4:] for line in log.read_text().splitlines() if line.startswith("2")}
        if not left:
            break
    assert not left, "Every route should be reached with a request that it takes."
