"""Lets oslo.config read files as people save them, and notes where each setting came from."""

import contextlib
import re
import threading
from collections.abc import Container, Iterator
from typing import NamedTuple

from oslo_config import cfg, iniparser

from placement.conf.files import read_text
from placement.model.errors import SetupError

_NAME = re.compile(r"(\w+)\s*[=:]")
_SECTION = re.compile(r"(\[[^\]]*\])\s*(?:[#;].*)?")
_lock = threading.Lock()


class Setting(NamedTuple):
    place: str
    section: str
    name: str
    value: str


def section_name(written: str) -> str:
    name = written.strip().lower()
    return "DEFAULT" if name == "default" else name


@contextlib.contextmanager
def recorded(option_names: Container[str]) -> Iterator[list[Setting]]:
    """The settings of the files that oslo.config reads meanwhile, in order."""
    settings: list[Setting] = []

    class Parser(cfg.ConfigParser):
        def parse(self) -> None:  # type: ignore[override]
            lines = _without_stray_indents(read_text(self.filename), option_names)
            try:
                iniparser.BaseParser.parse(self, lines)
            except iniparser.ParseError as error:
                # Not the line itself, which may hold a password.
                raise SetupError(f"{self.filename}, line {error.lineno}: {error.msg}.") from None

        def new_section(self, section: str) -> None:
            super().new_section(section_name(section))

        def _split_key_value(self, line: str) -> tuple[str, list[str]]:
            self._place = f"{self.filename}, line {self.lineno}"
            key, value = super()._split_key_value(line)
            return key.lower(), value

        def assignment(self, key: str, value: list[str]) -> None:
            if not self.section:
                raise SetupError(f"{self._place}: an option must be in a [section].")
            super().assignment(key, value)
            settings.append(Setting(self._place, self.section, key, "\n".join(value)))

    # The library has no other way to be given a parser.
    with _lock:
        stock, cfg.ConfigParser = cfg.ConfigParser, Parser  # type: ignore[misc]
        try:
            yield settings
        finally:
            cfg.ConfigParser = stock  # type: ignore[misc]


def _without_stray_indents(text: str, option_names: Container[str]) -> Iterator[str]:
    """To oslo.config any indented line is more of the value above, even if it sets an option."""
    indent_of_option = None
    for line in text.split("\n"):
        bare = line.strip()
        indent = len(line) - len(line.lstrip())
        name, section = _NAME.match(bare), _SECTION.fullmatch(bare)
        if not bare or section or bare.startswith(("#", ";")):
            indent_of_option = None
            yield section[1] if section else bare
        elif (
            indent_of_option is None
            or indent <= indent_of_option
            or (name and name[1].lower() in option_names)
        ):
            indent_of_option = indent
            yield bare
        else:
            yield f" {bare}"
