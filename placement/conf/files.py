"""Reading the files that an operator wrote, tidied into the text that oslo.config expects."""

import re
from collections.abc import Container
from typing import NamedTuple

from placement.errors import SetupError
from placement.text.spelling import decoded

# Real ones have some tens of kB.
MOST_BYTES = 2 * 2**20

_OPTION = re.compile(r"([^=:\[][^=:]*)[=:](.*)")
_SECTION = re.compile(r"\[(.+?)\]\s*(?:[#;].*)?")


def read_text(path: str) -> str:
    try:
        with open(path, "rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MOST_BYTES:
        raise SetupError(f"{path} is larger than {MOST_BYTES >> 20} MiB. Is it the right file?")
    return decoded(data, path)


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
