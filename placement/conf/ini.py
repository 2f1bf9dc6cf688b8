"""From a file as people save it to the tidy text that oslo.config expects."""

import re
from collections.abc import Container
from typing import NamedTuple

from placement.conf.files import read_text
from placement.errors import SetupError

_OPTION = re.compile(r"([^=:\[][^=:]*)[=:](.*)")
_SECTION = re.compile(r"\[(.+?)\]\s*(?:[#;].*)?")


class Setting(NamedTuple):
    place: str
    section: str
    name: str
    value: str


def section_name(written: str) -> str:
    name = written.strip().lower()
    return "DEFAULT" if name == "default" else name


def tidied(path: str, option_names: Container[str]) -> tuple[str, list[Setting]]:
    """The text without comments, stray indents or odd case, and where each setting is."""
    lines, settings = [], []
    section = option_indent = None
    for number, line in enumerate(read_text(path).split("\n"), 1):
        bare, indent, place = line.strip(), len(line) - len(line.lstrip()), f"{path}, line {number}"
        option = _OPTION.fullmatch(bare)
        name = option[1].strip().lower() if option else ""
        if not bare or bare.startswith(("#", ";")):
            option_indent = None
        elif heading := _SECTION.fullmatch(bare):
            section, option_indent = section_name(heading[1]), None
            lines.append(f"[{section or ' '}]")
        # To oslo.config any indented line is more of the value above, even if it sets an option.
        elif option_indent is not None and indent > option_indent and name not in option_names:
            lines.append(f" {bare}")
        elif not option:
            # The message leaves out the line itself, which may hold a password.
            raise SetupError(f"{place}: No ':' or '=' found, and this is no [section].")
        elif section is None:
            raise SetupError(f"{place}: an option must be in a [section].")
        else:
            option_indent = indent
            lines.append(f"{name} ={option[2]}")
            settings.append(Setting(place, section, name, option[2].strip().strip("\"'")))
    return "\n".join(lines), settings
