"""Finding the mistakes in a configuration, which oslo.config would ignore or meet only later."""

import functools
import importlib.metadata
import os
import re
from collections.abc import Iterator, Sequence

from oslo_config import cfg
from oslo_policy import opts as policy_options

from placement.conf.files import Setting, section_name
from placement.conf.options import OPTIONS
from placement.errors import SetupError, clipped, quoted
from placement.text.spelling import did_you_mean, nearest

# Libraries and deployment tools put options of their own here, so only near misses are reported.
_SHARED_SECTIONS = {"DEFAULT", "oslo_middleware", "oslo_policy"}
# Its options are not checked, but a misspelling of the section would lose them all.
_KEYSTONE_SECTION = "keystone_authtoken"
# oslo.config's own, and those that a library has retired.
_ACCEPTED = {
    "DEFAULT": {"config_file", "config_dir", "config_source", "watch_log_file", "auth_strategy"},
    "oslo_policy": {"enforce_scope"},
}
_VARIABLE = re.compile(r"OS_(\w+?)__(\w+)")
_COMMENT = re.compile(r"\s[#;]")
_CURLY_QUOTES = tuple("\u201c\u2018\u201e")


@functools.cache
def known_options() -> dict[str, dict[str, cfg.Opt]]:
    """By section, and then by each name that they answer to."""
    known: dict[str, dict[str, cfg.Opt]] = {}
    log_options = importlib.metadata.distribution("oslo.log").entry_points["oslo.log"].load()
    for section, options in (*OPTIONS.items(), *log_options(), *policy_options.list_opts()):
        for option in options:
            older = (old.name for old in option.deprecated_opts if old.name)
            for name in (option.dest, *older):
                known.setdefault(section or "DEFAULT", {})[name.replace("-", "_")] = option
    return known


def from_environment() -> list[Setting]:
    matches = filter(None, map(_VARIABLE.fullmatch, sorted(os.environ)))
    return [
        Setting(f"${m[0]}", section_name(m[1]), m[2].lower(), os.environ[m[0]]) for m in matches
    ]


def expect_valid(conf: cfg.ConfigOpts, settings: Sequence[Setting]) -> None:
    """Read each option now, so that no request is the first to meet a bad value."""
    last = {(setting.section, setting.name): setting for setting in settings}
    for section, options in known_options().items():
        group = None if section == "DEFAULT" else section
        values = conf[group] if group else conf
        for option in (option for option in options.values() if option.dest in values):
            try:
                value = values[option.dest]
            except (cfg.Error, ValueError, RecursionError) as error:
                setting = last.get((section, option.dest)) or last.get(("DEFAULT", option.dest))
                place = f"{setting.place}: " if setting else ""
                problem = _problem(option, error, setting.value if setting else "")
                raise SetupError(f"{place}[{section}] {option.dest} {problem}") from None
            if value is None and option.default is not None:  # `max_retries =`
                conf.set_override(option.dest, option.default, group)


def doubts(settings: Sequence[Setting]) -> list[str]:
    """A line for each setting that probably does not do what was meant."""
    return list(_about_sections(settings)) + [
        f"{setting.place}: {doubt}" for setting in settings if (doubt := _about_option(setting))
    ]


def _problem(option: cfg.Opt, error: Exception, value: str) -> str:
    if not isinstance(error, ValueError):
        return "has a $ that does not lead to another option's value. Write $$ for a dollar sign."
    if choices := getattr(option.type, "choices", None):
        guess = did_you_mean(nearest(value, choices, 0.6))
        return f"must be one of {', '.join(choices)}, not {quoted(value)}.{guess}"
    if isinstance(option, cfg.BoolOpt):
        return f"must be true or false, not {quoted(value)}."
    if isinstance(option, cfg.IntOpt):
        bounds = (("from", option.type.min), ("up to", option.type.max))  # type: ignore[attr-defined]
        span = "".join(f" {word} {bound}" for word, bound in bounds if bound is not None)
        return f"must be a whole number{span}, not {quoted(value)}."
    return f"is not valid: {clipped(str(error).rpartition('is not valid: ')[2])}"


def _about_sections(settings: Sequence[Setting]) -> Iterator[str]:
    real = [*known_options(), _KEYSTONE_SECTION]
    firsts = {setting.section: setting for setting in reversed(settings)}
    for section, first in reversed(firsts.items()):
        if section not in real and (meant := nearest(section, real)):
            guess = did_you_mean(f"[{meant}]")
            yield f"{first.place}: the section [{clipped(section)}] is not read.{guess}"


def _about_option(setting: Setting) -> str | None:
    known, (_, section, name, value) = known_options(), setting
    subject = f"[{section}] {clipped(name)}"
    if (section, name, value.lower()) == ("profiler", "enabled", "true"):
        return f"{subject} has no effect: this service does not report to OSProfiler."
    if section not in known:
        return None
    if name in known[section]:
        if _COMMENT.search(value) and "format" not in name:
            return f"a comment needs a line of its own: here it is part of the value of {subject}."
        if value.startswith(_CURLY_QUOTES):
            return f"the curly quotes are part of the value of {subject}."
        return None
    if name in _ACCEPTED.get(section, ()):
        return None
    if homes := [other for other, options in known.items() if name in options]:
        return f"{subject} is ignored: it belongs in [{homes[0]}]."
    shared = section in _SHARED_SECTIONS
    meant = nearest(name, [*known[section], *_ACCEPTED.get(section, ())], 0.8 if shared else 0.6)
    if meant or not shared:
        return f"{subject} is not an option, and is ignored.{did_you_mean(meant)}"
    return None
