"""Rewrites the samples here from the code."""

import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent

_CONF_HEADER = """\
# A sample placement.conf, made by etc/regenerate.py. Every value shown is the default.
#
# Only [placement_database] connection must be set, and [keystone_authtoken] unless [api]
# auth_strategy says otherwise. For a sample that also has the options of the libraries:
#
#   oslo-config-generator --namespace placement.conf --namespace oslo.log \\
#       --namespace oslo.policy --namespace keystonemiddleware.auth_token

"""
_POLICY_HEADER = """\
# A sample policy.yaml, made by etc/regenerate.py. Every rule shown is the default.
#
# Put only the rules that you change in policy.yaml, beside placement.conf. An edit needs no
# restart. The token must be scoped to a project, whatever a rule says.

"""


def samples() -> dict[str, str]:
    """By file name."""
    conf = _output("oslo-config-generator", "--namespace=placement.conf", "--wrap-width=100")
    policy = _output("oslopolicy-sample-generator", "--namespace=placement", "--exclude-deprecated")
    return {
        "placement.conf.sample": _CONF_HEADER + conf,
        "policy.yaml.sample": _POLICY_HEADER + policy,
    }


def _output(program: str, *arguments: str) -> str:
    command = [str(Path(sys.executable).with_name(program)), *arguments]
    return subprocess.check_output(command, text=True).rstrip() + "\n"


if __name__ == "__main__":
    for name, text in samples().items():
        (FOLDER / name).write_text(text)
