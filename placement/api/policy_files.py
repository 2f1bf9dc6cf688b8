"""Reading policy files strictly.

oslo.policy lets everyone through a rule that was left without a value, takes a rule that it
cannot parse for "nobody", and fails on a request when the file is not YAML.
"""

import contextlib
import graphlib
import json
import os
import re
import stat
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

import yaml
from oslo_config import cfg
from oslo_context.context import RequestContext

from placement.conf.files import read_text
from placement.model.errors import SetupError, clipped, quoted
from placement.model.text import did_you_mean, nearest, one_line

_LITERAL = re.compile(r"['\"].*|True|False|None|\d+")
CREDENTIALS = tuple(RequestContext(overwrite=False).to_policy_values())
_LOCAL_KINDS = {"role", "rule", "system", *CREDENTIALS}
_KINDS = {"http", "https", *_LOCAL_KINDS}
_DEEPEST = 50


class Entry(NamedTuple):
    place: str
    check: str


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
        if flaw := _flaw(check):
            raise SetupError(f"{place}: cannot read the check {quoted(check)}: {flaw}.")
        yield key.value, Entry(place, check)


def is_json(text: str) -> bool:
    with contextlib.suppress(ValueError, RecursionError):
        return isinstance(json.loads(text), dict)
    return False


def is_self_contained(check: str) -> bool:
    """Whether its outcome follows from the caller and the target alone."""
    kinds = (word.partition(":")[0] for word in _words(check) if ":" in word)
    return all(kind in _LOCAL_KINDS or _LITERAL.fullmatch(kind) for kind in kinds)


def expect_no_loop(checks: Mapping[str, str], fallback: str | None, files: str) -> None:
    """A rule that does not exist stands for `fallback`."""
    graph = {
        name: [other if other in checks else fallback for other in _references(check)]
        for name, check in checks.items()
    }
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        loop = clipped(" > ".join(reversed(error.args[1])))
        raise SetupError(f"{files}: rules refer to each other in a loop: {loop}.") from None


def doubts(entries: Mapping[str, Entry], real: Collection[str]) -> Iterator[str]:
    """A line for each entry that probably does not do what was meant."""
    referred = {other for entry in entries.values() for other in _references(entry.check)}
    for name, (place, check) in entries.items():
        if name not in real and name not in referred:
            guess = did_you_mean(nearest(name, real, 0.6))
            yield f"{place}: there is no rule {quoted(name)}, so this has no effect.{guess}"
        for word in _words(check):
            kind, colon, match = word.partition(":")
            if kind == "rule" and match not in real and match not in entries:
                guess = did_you_mean(nearest(match, [*real, *entries], 0.6))
                yield f"{place}: it refers to a rule {quoted(match)}, which is not defined.{guess}"
            elif colon and kind not in _KINDS and not _LITERAL.fullmatch(kind):
                guess = did_you_mean(nearest(kind, _KINDS, 0.6))
                yield f"{place}: no caller has a {quoted(kind)}, so none matches that.{guess}"
            elif kind == "role" and re.search("[,;#]", match):
                yield f"{place}: {quoted(match)} is taken for one role. Join roles with `or`."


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


def _words(check: str) -> Iterator[str]:
    """As oslo.policy splits a check: brackets count only at the ends of a word."""
    for word in check.split():
        opened = word.lstrip("(")
        bare = opened.rstrip(")")
        yield from "(" * (len(word) - len(opened))
        yield from filter(None, [bare])
        yield from ")" * (len(opened) - len(bare))


def _references(check: str) -> list[str]:
    return [word.removeprefix("rule:") for word in _words(check) if word.startswith("rule:")]


def _flaw(check: str) -> str | None:
    wants_term, depth = True, 0
    for word in _words(check):
        follows_term = word.lower() in ("and", "or", ")")
        if follows_term == wants_term:
            return f"{'a term' if wants_term else '`and` or `or`'} is missing before {quoted(word)}"
        depth += (word == "(") - (word == ")")
        if not 0 <= depth <= _DEEPEST:
            return "its brackets do not pair up" if depth < 0 else "it nests too deeply"
        wants_term = word.lower() in ("and", "or", "not", "(")
        if not (wants_term or follows_term or word in ("@", "!") or _is_term(word)):
            return f"{quoted(word)} is not like role:NAME, rule:NAME or project_id:%(project_id)s"
    if depth:
        return "its brackets do not pair up"
    return "it ends too soon" if wants_term and check else None


def _is_term(word: str) -> bool:
    kind, _, match = word.partition(":")
    placeholders = re.sub(r"%\([^()]+\)s|%%", "", match)
    is_string = word[0] == word[-1] in "'\""
    return bool(kind and match) and "%" not in placeholders and not is_string
