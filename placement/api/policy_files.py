"""Finding and reading policy files, with the line of each rule."""

import contextlib
import itertools
import json
import logging
import os
import stat
from typing import Any, NamedTuple

import yaml
from oslo_config import cfg

from placement.conf.files import MOST_BYTES, read_text
from placement.model.errors import SetupError
from placement.model.text import one_line

LOG = logging.getLogger(__name__)

_USUAL_FOLDERS = ("~/.placement", "~", "/etc/placement", "/etc")


class Entry(NamedTuple):
    place: str
    check: Any
    """Text, or the old form: a list of alternatives that are lists of terms. None if neither."""
    words: list[str]


def searches(conf: cfg.ConfigOpts) -> list[list[str]]:
    """For the policy file and for each folder, the paths at which `conf.find_file` looks."""
    beside = map(os.path.dirname, reversed(conf.config_file))
    folders = [*conf.config_dirs, *beside, *map(os.path.expanduser, _USUAL_FOLDERS)]
    return [
        list(filter(None, [*(os.path.join(f, name) for f in folders), conf.find_file(name)]))
        for name in filter(None, (conf.oslo_policy.policy_file, *conf.oslo_policy.policy_dirs))
    ]


def versions(paths: list[list[str]]) -> dict[str, object]:
    """The files in the order in which they apply, each with what an edit would change."""
    found: dict[str, object] = {}
    for search in paths:
        if path := next((path for path in search if os.access(path, os.F_OK)), None):
            _add_versions(path, found, may_be_folder=True)
    return found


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


def read(path: str) -> dict[str, Entry]:
    """A file's rules by name."""
    text = read_text(path)
    try:
        # JSON may be indented with tabs, and YAML may not.
        loader = yaml.SafeLoader(text.replace("\t", " ") if is_json(text) else text)
        if isinstance(document := loader.get_single_node(), yaml.MappingNode):
            if _expanded_size(document, {}) > MOST_BYTES:
                raise SetupError(f"{path}: its aliases stand for over {MOST_BYTES >> 20} MiB.")
            loader.flatten_mapping(document)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        place = f"{path}, line {mark.line + 1}" if mark else path
        raise SetupError(f"{place}: this is not YAML: {one_line(error.problem)}.") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise SetupError(f"{path} is not YAML: {one_line(error)}") from None
    if document is None or document.tag.endswith(":null"):
        return {}
    if not isinstance(document, yaml.MappingNode):
        raise SetupError(f'{path} must have lines like "placement:usages": "role:admin".')
    entries: dict[str, Entry] = {}
    for key, value in document.value:
        name = key.value if isinstance(key, yaml.ScalarNode) else ""
        place = f"{path}, line {key.start_mark.line + 1}"
        if name in entries:
            LOG.warning("%s: this replaces %s.", place, entries[name].place)
        entries[name] = Entry(place, *_check_of(value))
    return entries


def _expanded_size(node: yaml.Node, known: dict[yaml.Node, int]) -> int:
    """About how many characters it would have with its aliases written out."""
    if node not in known:
        if isinstance(node, yaml.ScalarNode):
            known[node] = 1 + len(node.value)
        else:
            is_mapping = isinstance(node, yaml.MappingNode)
            parts = itertools.chain.from_iterable(node.value) if is_mapping else node.value
            known[node] = 1 + sum(_expanded_size(part, known) for part in parts)
    return known[node]


def is_json(text: str) -> bool:
    with contextlib.suppress(ValueError, RecursionError):
        return isinstance(json.loads(text), dict)
    return False


def _check_of(node: Any) -> tuple[Any, list[str]]:
    if isinstance(node, yaml.SequenceNode):
        groups = [n.value if isinstance(n, yaml.SequenceNode) else [n] for n in node.value]
        check = [[term.value for term in group] for group in groups]
        terms = [term for group in check for term in group]
        return (check, terms) if all(isinstance(term, str) for term in terms) else (None, [])
    # To YAML a bare ! is a tag on nothing, and to oslo.policy nothing means everyone.
    is_text = node.tag.endswith(":str") and isinstance(node.value, str)
    if not (is_text and (node.value or node.style in ("'", '"'))):
        return None, []
    return node.value, [word for part in node.value.split() if (word := part.strip("()"))]
