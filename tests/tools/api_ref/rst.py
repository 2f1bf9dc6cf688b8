"""Pieces of reStructuredText. Each is a block without a final newline."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from http import HTTPStatus

WIDTH = 100
# Python 3.13 renamed these, and the pages must not depend on who generates them.
_PHRASES = {413: "Content Too Large", 414: "URI Too Long", 422: "Unprocessable Content"}


def join(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def title(text: str, underline: str = "=") -> str:
    return f"{text}\n{underline * len(text)}"


def status(number: int) -> str:
    return f"{number} {_PHRASES.get(number, HTTPStatus(number).phrase)}"


def prose(text: str) -> str:
    """Text from the code, where only single backticks are markup, as in OpenAPI's CommonMark."""
    parts = re.split(r"`+([^`]+)`+", text)
    parts[::2] = (re.sub(r"([*|\\]|_(?!\w))", r"\\\1", part) for part in parts[::2])
    parts[1::2] = (f"``{part}``" for part in parts[1::2])
    return "".join(parts)


def paragraphs(markup: str, width: int = WIDTH) -> str:
    return join(
        *(
            textwrap.fill(part, width, break_long_words=False, break_on_hyphens=False)
            for part in markup.split("\n\n")
        )
    )


def table(header: Sequence[str], rows: Iterable[Sequence[str]], kind: str = "plain") -> str:
    """`kind` is a class of the style sheet."""
    lines = [".. list-table::", "   :header-rows: 1", f"   :class: {kind}", ""]
    for row in (header, *rows):
        for column, cell in enumerate(row):
            text = textwrap.indent(paragraphs(cell, WIDTH - 7), " " * 7).lstrip()
            lines.append(f"   {' ' if column else '*'} - {text}".rstrip())
    return "\n".join(lines)


def code(language: str, text: str) -> str:
    return f".. code-block:: {language}\n\n{textwrap.indent(text.rstrip(), '   ')}"
