"""`placement audit`"""

import re
from collections.abc import Mapping, Sequence
from typing import IO, Any

import click

from placement.cli import display
from placement.cli.display import Failure
from placement.cli.files import name_of
from placement.cli.options.connection import with_client
from placement.cli.options.quantities import duration
from placement.client import Client, Json, Refusal
from placement.errors import Invalid
from placement.text.spelling import counted, decoded, printable

_LARGEST_LIST = 256 * 2**20
_LARGEST_UNPADDED = 64 * 2**20
_PADDING = re.compile(rb" (?<!  ) ++\|")
# Above this, lists are read here and sent as records, since the server limits a body's size.
_LARGEST_SENT_WHOLE = 8 * 2**20
_FILE: Mapping[str, Any] = {"type": click.File("rb"), "metavar": "FILE"}


@click.command()
@click.option("--nova", is_flag=True, help="Ask Nova for its servers, migrations and hypervisors.")
@click.option(
    "--live-consumers",
    "servers",
    **_FILE,
    help="What `openstack server list` prints, or one UUID a line. All others are reported.",
)
@click.option("--deleted-servers", **_FILE, help="What `openstack server list --deleted` prints.")
@click.option(
    "--migrations", **_FILE, help="What `openstack server migration list` prints. It may be empty."
)
@click.option("--hypervisors", **_FILE, help="What `openstack hypervisor list` prints.")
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
    help="Change nothing that was written since, unless Nova has deleted it; and a migration is "
    "old after this.",
)
@click.option("--fix", is_flag=True, help="Make the fixes that are shown.")
@click.option(
    "--allow-omitted",
    is_flag=True,
    help="The lists are whole: also free consumers that are in none of them.",
)
@click.option("--yes", is_flag=True, help="Do not ask first on a terminal.")
@with_client
def command(
    client: Client,
    as_json: bool,
    nova: bool,
    host: str | None,
    evacuated: str | None,
    min_age: int,
    fix: bool,
    allow_omitted: bool,
    yes: bool,
    **options: IO[bytes] | None,
) -> None:
    """Find over-commits, leaks and other trouble. Without --fix, nothing is changed.

    \b
    Examples:
      placement audit
      placement audit --nova --fix
      openstack server list --all-projects --long > servers.txt
      openstack server migration list > migrations.txt
      placement audit --live-consumers servers.txt --migrations migrations.txt \\
          --fix --allow-omitted
      placement audit --evacuated node7 --fix
    """
    files = {name: file for name, file in options.items() if file}
    if host and evacuated:
        raise click.UsageError("Give --host or --evacuated, not both.")
    if nova and files:
        raise click.UsageError("--nova asks Nova for its lists, so give no file with it.")
    if fix and not (nova or "servers" in files or evacuated):
        raise click.UsageError(
            "--fix needs --nova, or --live-consumers and --migrations, or --evacuated."
        )
    _check_files(files, fix)
    scope: Json = {"host": host or evacuated, "min_age": min_age}
    if nova:
        report = _against_nova(client, scope, allow_omitted)
    else:
        report = _against_files(client, scope, allow_omitted, files)
    fixes = _chosen_fixes(report["findings"], bool(evacuated))
    _tell(report, fixes, fix, as_json)
    made = _make(client, fixes, ask=not yes and display.at_terminal()) if fix and fixes else []
    if as_json:
        display.print_json({**report, "planned": fixes, "fixed": made})
    if fix and len(made) < len(fixes):
        raise Failure(f"{len(fixes) - len(made):,} of the fixes could not be made. Audit again.")
    if nova or "servers" in files:
        for each in report["unchecked"]:
            if each["check"] == "leaks" and (fix or nova):
                raise Failure(each["message"])
    if fix and (omitted := report.get("omitted")):
        raise Failure(
            f"What is in no list was left: {counted(omitted, 'consumer')}. If the lists "
            "have every consumer that exists, give --allow-omitted."
        )


def _check_files(files: Mapping[str, IO[bytes]], fix: bool) -> None:
    for name in ("migrations", "deleted_servers"):
        if name in files and "servers" not in files:
            raise click.UsageError(f"--{name.replace('_', '-')} needs --live-consumers.")
    if fix and "servers" in files and "migrations" not in files:
        raise click.UsageError(
            "--fix also needs --migrations FILE: Nova's migrations hold resources too, and are "
            "not in the list of servers."
        )
    if len(set(map(id, files.values()))) < len(files):
        raise click.UsageError("Only one of the lists can come from standard input.")


def _against_files(
    client: Client, scope: Json, allow_omitted: bool, files: Mapping[str, IO[bytes]]
) -> Json:
    if not files:
        return client.audit(**scope)
    texts = {name: _read(file) for name, file in files.items()}
    try:
        if sum(map(len, texts.values())) > _LARGEST_SENT_WHOLE:
            from placement.nova.lists import MOST_VALUES_IN_COMMAND, read_lists

            records = read_lists(texts, MOST_VALUES_IN_COMMAND).records()
            return client.audit(**scope, records=records, allow_omitted=allow_omitted)
        return client.audit(**scope, lists=texts, allow_omitted=allow_omitted)
    except Invalid as error:
        name, problem = error.extra.get("list"), error.detail
    except Refusal as refusal:
        name, problem = refusal.error.get("list"), refusal.message
    file = files.get(str(name))
    raise Failure(printable(f"{name_of(file)}: {problem}" if file else problem))


def _read(file: IO[bytes]) -> str:
    """A table is mostly padding, which is dropped part by part to keep the memory small."""
    data, size = bytearray(), 0
    while part := file.read(2**20):
        # Only UTF-16 and UTF-32 have NUL, and there two bytes may be one character.
        data += part if b"\0" in part else _PADDING.sub(b" |", part)
        size += len(part)
        if size > _LARGEST_LIST or len(data) > _LARGEST_UNPADDED:
            most = f"{_LARGEST_LIST >> 20} MiB, or {_LARGEST_UNPADDED >> 20} MiB without padding"
            raise Failure(f"{name_of(file)}: it is larger than {most}.")
    return decoded(bytes(data), name_of(file), strict=False)


def _against_nova(client: Client, scope: Json, allow_omitted: bool) -> Json:
    from placement.cli.syncing import asking_nova
    from placement.nova.census import Census
    from placement.nova.lists import NovaLists

    def compared(lists: NovaLists, age: float) -> Json:
        records = lists.records()
        return client.audit(**scope, records=records, asked_ago=age, allow_omitted=allow_omitted)

    with asking_nova() as compute:
        if not (down := compute.hosts_in_down_cells()):
            census = Census(compute)
            report = compared(census.lists(), census.age)
            if suspects := {uuid for found in report["findings"] if (uuid := found["subject"])}:
                census.ask_again(suspects)
                report = compared(census.lists(), census.age)
            # A cell may have gone down while the lists were being read.
            if not (down := compute.hosts_in_down_cells()):
                return report
    return compared(NovaLists(unreachable_hosts=set(down)), 0)


def _chosen_fixes(findings: Sequence[Json], evacuated: bool) -> list[Json]:
    """At most one for a consumer. A leak comes later, and so wins over dropping a part."""
    chosen = {
        found["subject"] or found["provider"]["uuid"]: fix
        for found in findings
        for fix in found["fixes"]
        if fix["recommended"] or evacuated
    }
    return list(chosen.values())


def _tell(report: Json, fixes: Sequence[Json], fix: bool, as_json: bool) -> None:
    if not as_json:
        _show(report)
    if fixes and (fix or not as_json):
        tell = display.note if as_json else display.say
        tell("To be done:" if fix else "With --fix, this would be done:")
        for each in fixes:
            tell(f"  {each['description']}")
    if fix and report["findings"] and not fixes:
        display.note("Nothing is changed: --fix can mend none of these findings.")
    if count := report.get("promised_claims"):
        until = f", until {report['promised_until']}" if report["promised_until"] else ""
        display.note(f"Room is promised to {counted(count, 'claim')}{until}.")
    for each in report["unchecked"]:
        display.note(each["message"])
    for warning in report.get("warnings", ()):
        display.note(f"Warning: {warning}")


def _show(report: Json) -> None:
    findings = report["findings"]
    by_remedy: dict[str, list[Json]] = {}
    for found in findings:
        by_remedy.setdefault(found["remedy"], []).append(found)
    for remedy, alike in by_remedy.items():
        for found in alike:
            display.say(f"{found['code']}: {found['message']}")
        display.say(f"  {remedy}")
    total = counted(len(findings), "finding") if findings else "No findings"
    display.say(f"{total} in what could be checked." if report["unchecked"] else f"{total}.")


def _make(client: Client, fixes: Sequence[Json], ask: bool) -> list[Json]:
    """Returns those that were made."""
    if ask and not click.confirm(f"Make {counted(len(fixes), 'change')}?", err=True):
        raise Failure("Nothing was changed.")
    made = []
    try:
        # What only frees goes first, since the other fixes may need the room.
        for fix in sorted(fixes, key=lambda fix: fix["body"].get("allocations") != {}):
            try:
                client.make_fix(fix)
                made.append(fix)
            except Refusal as refusal:
                if refusal.status == 403:
                    raise
                display.note(f"Not done: {fix['description']} {refusal.message}")
    finally:
        display.note(f"Made {counted(len(made), 'change')}.")
    return made
