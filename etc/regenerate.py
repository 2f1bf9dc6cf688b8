"""Rewrites the samples here, and the manual's lists of options and rules, from the code."""

import re
import subprocess
import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path

from oslo_config import cfg
from oslo_policy.policy import RuleDefault

from placement.api import catalog
from placement.conf.options import OPTIONS

FOLDER = Path(__file__).parent

_MANUAL = "../docs/configuration.rst"
_MARK = ".. The rest of this page is written by etc/regenerate.py.\n"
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
        _MANUAL: (FOLDER / _MANUAL).read_text().partition(_MARK)[0] + _MARK + _reference(),
    }


def _reference() -> str:
    """Plain reStructuredText, which a git host can show too."""
    parts = []
    for section, options in OPTIONS.items():
        rows = map(_option_row, options)
        parts += [_heading(f"[{section}]", "~"), _table(("Option", "Default", "Meaning"), rows)]
    rules = map(_rule_row, catalog.policy_defaults())
    parts += [_heading("Rules", "-"), _table(("Rule", "Default", "Guards"), rules)]
    return "".join(f"\n{part}\n" for part in parts)


def _option_row(option: cfg.Opt) -> tuple[str, str, str]:
    default = option.default
    shown = ", ".join(default) if isinstance(default, list) else str(default)
    shown = shown.lower() if isinstance(default, bool) else shown
    meaning = [_plain(option.help)]
    for choice, effect in (getattr(option.type, "choices", None) or {}).items():
        meaning.append(f"``{choice}``: {_plain(effect)}" if effect else f"It may be ``{choice}``.")
    return f"``{option.dest}``", "" if default in (None, "") else f"``{shown}``", " ".join(meaning)


def _rule_row(rule: RuleDefault) -> tuple[str, str, str]:
    routes = [f"``{each['method']} {each['path']}``" for each in getattr(rule, "operations", ())]
    return (
        f"``{rule.name}``",
        f"``{rule.check_str}``",
        ", ".join(routes) or _plain(rule.description),
    )


def _plain(text: str) -> str:
    return re.sub(r"`+", "``", text).replace("*", r"\*")


def _heading(title: str, underline: str) -> str:
    return f"{title}\n{underline * len(title)}"


def _table(columns: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [".. list-table::", "   :header-rows: 1", ""]
    for row in (columns, *rows):
        for place, cell in enumerate(row):
            wrapped = textwrap.wrap(cell, 92, break_long_words=False, break_on_hyphens=False)
            bullet = "     - " if place else "   * - "
            lines.append((bullet + "\n       ".join(wrapped)).rstrip())
    return "\n".join(lines)


def _output(program: str, *arguments: str) -> str:
    command = [str(Path(sys.executable).with_name(program)), *arguments]
    return subprocess.check_output(command, text=True).rstrip() + "\n"


if __name__ == "__main__":
    for name, text in samples().items():
        (FOLDER / name).write_text(text)
