"""What all text that people write has in common: encodings, misspellings and plurals."""

import difflib
import heapq
import json
from collections.abc import Collection, Iterable

from placement.errors import SetupError, clipped, quoted

# What a copy from a web page or a word processor brings along.
_PLAIN = {"\u00a0": " ", "\u200b": "", "\ufeff": "", "\0": "", "\r\n": "\n", "\r": "\n"}
# difflib's work grows with the square of a word's length.
_LONGEST_WORD = 300
# Hosts are named so alike that its own shortcuts rule out none of them.
_MOST_COMPARED_CLOSELY = 40


def decoded(data: bytes, source: str, *, strict: bool = True) -> str:
    """From UTF-8, UTF-16 or UTF-32. Lines end in a line feed.

    Where only ASCII matters, bytes in another encoding may be passed over with `strict=False`.
    """
    try:
        text = data.decode(json.detect_encoding(data), "strict" if strict else "replace")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise SetupError(f"{source}, line {line}: this is not UTF-8. Save it as UTF-8.") from None
    if strict and "\0" in text:
        raise SetupError(f"{source} is not text, since it holds NUL. Save it as UTF-8.")
    for litter, plain in _PLAIN.items():  # `str.translate` takes seconds over a large file.
        text = text.replace(litter, plain)
    return text


def nearest(word: str, real: Iterable[str], likeness: float = 0.8) -> str | None:
    """What `word` may be a misspelling of."""
    word, by_lower = word[:_LONGEST_WORD].lower(), {name.lower(): name for name in real}
    matcher = difflib.SequenceMatcher(b=word)

    def letters_in_common(name: str) -> float:
        matcher.set_seq1(name)
        return matcher.quick_ratio()

    likely = heapq.nlargest(_MOST_COMPARED_CLOSELY, by_lower, letters_in_common)
    # Two swapped letters are too much of a short word for difflib.
    like = difflib.get_close_matches(word, likely, 1, likeness) or [
        name for name in likely if sorted(name) == sorted(word)
    ]
    return by_lower[like[0]] if like else None


def did_you_mean(name: str | None) -> str:
    return f" Did you mean {name}?" if name else ""


def suggestion(word: str, real: Iterable[str]) -> str:
    """For a name that is known to be wrong, so a loose likeness will do. It may be empty."""
    return did_you_mean(nearest(word, real, likeness=0.65))


def one_line(message: object) -> str:
    return clipped(" ".join(str(message).split()), 600)


def unknown_key(key: str, known: Collection[str]) -> str:
    hint = suggestion(key, known) or f" The keys are: {', '.join(known)}."
    return f"Unknown key {quoted(key)}.{hint if known else ''}"


def printable(text: str) -> str:
    """Control characters are shown as escapes."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
