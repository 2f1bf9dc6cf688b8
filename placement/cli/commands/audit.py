"""`placement audit`"""

import sys
from collections.abc import Mapping, Sequence
from typing import IO, Any

import click

from placement.cli import display
from placement.cli.connecting import with_client
from placement.cli.durations import duration
from placement.cli.failure import Failure
from placement.cli.uuid_lists import read_uuids
from placement.client import Client, Refusal
from placement.model.errors import listed

Shown = Mapping[str, Any]

# The default of Nova's `[api] max_limit`, at which it cuts a list off without a word.
_NOVA_PAGE = 1000


@click.command()
@click.option(
    "--live-consumers",
    type=click.File("rb"),
    metavar="FILE",
    help="What `openstack server list` prints, or one UUID a line. All others are reported.",
)
@click.option(
    "--migrations",
    type=click.File("rb"),
    metavar="FILE",
    help="What `openstack server migration list` prints. It may be empty.",
)
@click.option("--host", metavar="PROVIDER", help="Only findings on this provider's tree.")
@click.option(
    "--evacuated",
    metavar="PROVIDER",
    help="As --host, and consumers on several hosts have left this one: drop their part on it.",
)
@click.option(
    "--min-age",
    type=duration,
    default="24h",
    show_default=True,
    help="Free nothing that was written since; and a migration is old after this.",
)
@click.option("--fix", is_flag=True, help="Make the fixes that are shown.")
@click.option("--allow-omitted", is_flag=True, help="Fix although a list looks incomplete.")
@click.option("--yes", is_flag=True, help="Do not ask first on a terminal.")
@with_client
def command(
    client: Client,
    as_json: bool,
    live_consumers: IO[bytes] | None,
    migrations: IO[bytes] | None,
    host: str | None,
    evacuated: str | None,
    min_age: int,
    fix: bool,
    allow_omitted: bool,
    yes: bool,
) -> None:
    """Find over-commits, leaks and other trouble. Without --fix, nothing is changed.

    \b
    Examples:
      placement audit
      openstack server list --all-projects --limit -1 > servers.txt
      openstack --os-compute-api-version 2.59 server migration list > migrations.txt
      placement audit --live-consumers servers.txt --migrations migrations.txt --fix
      placement audit --evacuated node7 --fix
    """
    if host and evacuated:
        raise click.UsageError("Give --host or --evacuated, not both.")
    if fix and not (live_consumers or evacuated):
        raise click.UsageError("--fix needs --live-consumers and --migrations, or --evacuated.")
    lists = _read_lists(live_consumers, migrations, fix)
    report = client.audit(host=host or evacuated, min_age=min_age, **lists)
    fixes = _fixes(report["findings"], bool(evacuated))
    doubts = _doubts(report, lists)
    if not as_json:
        _show(report["findings"])
    if fixes and (fix or not as_json):
        tell = display.note if as_json else display.say
        tell("To be done:" if fix else "With --fix, this would be done:")
        for each in fixes:
            tell(f"  {each['description']}")
    for doubt in doubts:
        display.note(f"Warning: {doubt}")
    if fix and doubts and not allow_omitted:
        raise Failure(
            "Nothing was changed, since a list looks incomplete. List servers with "
            "--all-projects --limit -1; or, if the lists are whole, give --allow-omitted."
        )
    refused = _make(client, fixes, ask=not yes and sys.stdin.isatty()) if fix and fixes else set()
    if as_json:
        done = [each for each in fixes if fix and each["path"] not in refused]
        display.print_json({**report, "planned": fixes, "fixed": done})
    if refused:
        raise Failure(f"{len(refused):,} of the fixes could not be made. Audit again.")


def _read_lists(live: IO[bytes] | None, migrations: IO[bytes] | None, fix: bool) -> dict[str, Any]:
    if migrations and not live:
        raise click.UsageError("--migrations needs --live-consumers.")
    if fix and live and not migrations:
        raise click.UsageError(
            "--fix also needs --migrations FILE: Nova's migrations hold resources too, and are "
            "not in the list of servers."
        )
    if live and live is migrations:
        raise click.UsageError("Only one of the lists can come from standard input.")
    files = {"live_consumers": live, "migrations": migrations}
    return {key: sorted(read_uuids(file)) for key, file in files.items() if file}


def _fixes(findings: Sequence[Shown], evacuated: bool) -> list[Shown]:
    """At most one for a consumer. A leak comes last, and so wins over dropping a part."""
    codes = ("several_hosts", "leaked") if evacuated else ("leaked",)
    offered = (fix for found in findings if found["code"] in codes for fix in found["fixes"])
    return list({fix["path"]: fix for fix in offered}.values())


def _doubts(report: Shown, lists: Shown) -> list[str]:
    """The signs that a list is not whole."""
    doubts = [
        f"the list has no consumer of {noun} {listed(omitted)}."
        for noun, key in (("project", "omitted_projects"), ("type", "omitted_consumer_types"))
        if (omitted := report.get(key))
    ]
    if "leaked" in report["counts"] and len(lists["live_consumers"]) == _NOVA_PAGE:
        doubts.append(
            f"the list has exactly {_NOVA_PAGE} servers, which is where Nova cuts it off."
        )
    leaks = (found["consumer"] for found in report["findings"] if found["code"] == "leaked")
    if lists.get("migrations") == [] and any(c["consumer_type"] == "MIGRATION" for c in leaks):
        doubts.append("the list of migrations is empty, yet a migration holds resources.")
    return doubts


def _show(findings: Sequence[Shown]) -> None:
    by_remedy: dict[str, list[Shown]] = {}
    for found in findings:
        by_remedy.setdefault(found["remedy"], []).append(found)
    for remedy, alike in by_remedy.items():
        for found in alike:
            display.say(f"{found['code']}: {found['message']}")
        display.say(f"  {remedy}")
    display.say(f"{display.counted(len(findings), 'finding')}." if findings else "No findings.")


def _make(client: Client, fixes: Sequence[Shown], ask: bool) -> set[str]:
    """Returns the paths of those that were refused."""
    if ask and not click.confirm(f"Change {display.counted(len(fixes), 'consumer')}?", err=True):
        raise Failure("Nothing was changed.")
    refused, made = set(), 0
    try:
        for fix in fixes:
            try:
                client.make_fix(fix)
                made += 1
            except Refusal as refusal:
                if refusal.status == 403:
                    raise
                display.note(f"Not done: {fix['description']} {refusal.message}")
                refused.add(fix["path"])
    finally:
        display.note(f"Changed {display.counted(made, 'consumer')}.")
    return refused
