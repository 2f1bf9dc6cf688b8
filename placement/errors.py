"""Every way in which a request can be refused. The API gives each kind its status."""

from collections.abc import Iterable, Iterator

_LONGEST_ECHO = 300
_LONGEST_LIST = 10
VIOLATION_END = " in schema"


class PlacementError(Exception):
    """A refusal. `code` omits the `placement.` prefix; `extra` joins the error object."""

    default_code = "undefined_code"

    def __init__(self, detail: str, code: str | None = None, **extra: object) -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code or self.default_code
        self.extra = extra


class Invalid(PlacementError):
    """The request is wrong in itself."""


class Forbidden(PlacementError):
    """Policy does not allow it."""


class NotFound(PlacementError):
    """What the path names does not exist."""


class Conflict(PlacementError):
    """The request does not agree with what is stored."""


class ConcurrentUpdate(Conflict):
    """The client should read again and retry."""

    default_code = "concurrent_update"


class TooComplex(PlacementError):
    """A search reached its bound with nothing found, which does not prove that nothing fits."""

    default_code = "search.too_complex"


class Unavailable(PlacementError):
    """The database cannot serve the request now."""

    default_code = "database.unavailable"


class SetupError(Exception):
    """The configuration or the database is unusable. The message is one line for an operator."""


def clipped(text: str, length: int = _LONGEST_ECHO) -> str:
    """A user's text, short enough to echo."""
    return text if len(text) <= length else f"{text[:length]}..."


def quoted(value: object) -> str:
    """The start of its `repr`, the whole of which could take a gigabyte."""
    text = ""
    for piece in _pieces(value):
        if len(text := text + piece) > _LONGEST_ECHO:
            break
    return clipped(text)


def _pieces(value: object) -> Iterator[str]:
    if type(value) is list or type(value) is dict:
        opening, closing = ("[", "]") if type(value) is list else ("{", "}")
        yield opening
        for position, item in enumerate(value):
            if position:
                yield ", "
            yield from _pieces(item)
            if type(value) is dict:
                yield ": "
                yield from _pieces(value[item])
        yield closing
    else:
        yield repr(value[:_LONGEST_ECHO] if type(value) is str else value)


def listed(names: Iterable[str], most: int = _LONGEST_LIST) -> str:
    every = list(names)
    shown = ", ".join(map(clipped, every[:most]))
    return shown if len(every) <= most else f"{shown} and {len(every) - most} more"


def violation(keyword: str, message: str) -> str:
    """A schema failure in JSON Schema's words, which clients match on."""
    return f"{message}. Failed validating '{keyword}'{VIOLATION_END}"


def without_keyword(message: str) -> str:
    """What a `violation` says to a person. Any other message stays as it is."""
    is_violation = message.endswith(VIOLATION_END)
    return message.rpartition(". Failed validating '")[0] if is_violation else message


def missing_key(key: object) -> str:
    return violation("required", f"{quoted(key)} is a required property")


def unexpected_key(key: object) -> str:
    message = f"Additional properties are not allowed ({quoted(key)} was unexpected)"
    return violation("additionalProperties", message)


def unmatched_key(key: object, patterns: Iterable[str]) -> str:
    message = f"{quoted(key)} does not match any of the regexes: {', '.join(map(repr, patterns))}"
    return violation("additionalProperties", message)


def unmatched_value(value: object, pattern: str) -> str:
    return violation("pattern", f"{quoted(value)} does not match '{pattern}'")


def not_a_choice(value: object, choices: Iterable[str]) -> str:
    return violation("enum", f"{quoted(value)} is not one of {list(choices)}")


def bad_query(problem: str, code: str | None = None) -> Invalid:
    return Invalid(f"Invalid query string parameters: {problem}", code)
