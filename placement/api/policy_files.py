"""Reading policy files strictly.

oslo.policy lets everyone through a rule that was left without a value, takes a rule that it
cannot parse for "nobody", and fails on a request when the file is not YAML.
"""

import contextlib
import json
import os
import stat
from collections.abc import Iterator
from typing import Any

import yaml
from oslo_config import cfg

from placement.api.policy_checks import Entry, flaw_in
from placement.conf.files import read_text
from placement.model.errors import SetupError, quoted
from placement.model.text import one_line


class Watch:
    """Finds the files as `conf.find_file` would, but quickly enough to ask on every request."""

    def __init__(self, conf: cfg.ConfigOpts) -> None:
        beside = [os.path.dirname(path) for path in reversed(conf.config_file)]
        folders = [*conf.config_dirs, *beside, *cfg._get_config_dirs(conf.project)]
        folders = [os.path.abspath(os.path.expanduser(folder)) for folder in folders]
        self._searches = [
            list(dict.fromkeys(os.path.join(folder, name) for folder in folders))
            for name in (conf.oslo_policy.policy_file, *conf.oslo_policy.policy_dirs)
            if name
        ]

    def versions(self) -> dict[str, object]:
        """The files in the order in which they apply, each with what an edit would change."""
        versions: dict[str, object] = {}
        for paths in self._searches:
            for path in paths:
                if os.access(path, os.F_OK):
                    _add_versions(path, versions, may_be_folder=True)
                    break
        return versions


def _add_versions(path: str, versions: dict[str, object], may_be_folder: bool = False) -> None:
    try:
        info = os.stat(path)
        if not stat.S_ISDIR(info.st_mode):
            versions[path] = (info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns)
        elif may_be_folder:
            for name in sorted(os.listdir(path)):
                if not name.startswith("."):
                    _add_versions(os.path.join(path, name), versions)
    except OSError as error:
        versions[path] = error.errno  # Reading it will say what is wrong.


def read(path: str) -> Iterator[tuple[str, Entry]]:
    """A file's rules by name, in order, repeats included."""
    text = read_text(path)
    try:
        # JSON may be indented with tabs, and YAML may not.
        document = yaml.compose(text.replace("\t", " ") if is_json(text) else text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        place = f"{path}, line {mark.line + 1}" if mark else path
        raise SetupError(f"{place}: this is not YAML: {one_line(error.problem)}.") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise SetupError(f"{path} is not YAML: {one_line(error)}") from None
    if document is None or document.tag.endswith(":null"):
        return
    if not isinstance(document, yaml.MappingNode):
        raise SetupError(f'{path} must have lines like "placement:usages": "role:admin".')
    for key, value in document.value:
        place = f"{path}, line {key.start_mark.line + 1}"
        check = _check_of(value)
        if not isinstance(key, yaml.ScalarNode) or check is None:
            raise SetupError(
                f'{place}: a rule needs a check in quotes, such as "role:admin", "@" for '
                'everyone or "!" for nobody.'
            )
        if flaw := flaw_in(check):
            raise SetupError(f"{place}: cannot read the check {quoted(check)}: {flaw}.")
        yield key.value, Entry(place, check)


def is_json(text: str) -> bool:
    with contextlib.suppress(ValueError, RecursionError):
        return isinstance(json.loads(text), dict)
    return False


def _check_of(node: Any) -> str | None:
    """None unless it is text, or the old form: a list of alternatives that are lists of terms."""
    if isinstance(node, yaml.SequenceNode):
        groups = [n.value if isinstance(n, yaml.SequenceNode) else [n] for n in node.value]
        terms = (term.value for group in groups for term in group)
        # To oslo.policy each is one term, so an `or` within it lets nobody in.
        if not all(isinstance(term, str) and len(term.split()) <= 1 for term in terms):
            return None
        either = " or ".join(
            " and ".join(term.value for term in group) for group in groups if group
        )
        return either or ("!" if groups else "@")
    # To YAML a bare ! is a tag on nothing.
    is_text = node.tag.endswith(":str") and isinstance(node.value, str)
    return node.value if is_text and (node.value or node.style in ("'", '"')) else None
