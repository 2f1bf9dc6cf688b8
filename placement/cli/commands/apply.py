"""`placement apply`"""

import functools
import json
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping

import click

from placement.cli import display, files
from placement.cli.display import Failure
from placement.cli.options.connection import with_client
from placement.cli.options.quantities import period
from placement.client import Client, Error, Json, Refusal
from placement.model.aggregates import ZONE, is_misspelt_zone
from placement.model.inventory import unusual_fields
from placement.text.spelling import counted, printable

_COLOURS = {"+": "green", "-": "red", "~": "yellow", ">": "cyan"}

_SIGNS = {"create": "+", "update": "~", "delete": "-"}


class _DoesNotFit(Failure):
    exit_code = 1


@click.command()
@click.argument("file", required=False, type=click.Path(allow_dash=True, readable=False))
@click.option("--dry-run", is_flag=True, help="Show what would change, and stop.")
@click.option("--exec", "script", metavar="COMMAND", help="Apply what this shell command prints.")
@click.option("--every", type=period, metavar="DURATION", help="Repeat until stopped: 60, or 1m.")
@click.option(
    "--timeout",
    type=period,
    default="5m",
    show_default=True,
    metavar="DURATION",
    help="For COMMAND.",
)
@with_client
def command(
    client: Client,
    as_json: bool,
    file: str | None,
    dry_run: bool,
    script: str | None,
    every: float | None,
    timeout: float,
) -> None:
    """Make the providers match FILE, in one transaction.

    FILE is YAML or JSON, or - for standard input. Only what it names is touched, and allocations
    follow inventory that moves within a tree. From a script or cron, it prints nothing if nothing
    changes.

    \b
      providers:
        - name: cn1
          inventories: {VCPU: {total: 64, allocation_ratio: 4.0}, VGPU: null}
          traits: [CUSTOM_FAST, "!CUSTOM_SLOW"]
          children:
            - {name: cn1_gpu0, inventories: {VGPU: 4}}
        - {names: "r3-cn[01-20]", inventories: {MEMORY_MB: 512GiB}, aggregates: [rack3]}
        - {select: {member_of: [rack3]}, traits: [CUSTOM_GEN5]}
      aggregates:
        - {name: rack3, kind: rack}

    \b
    Examples:
      placement apply --dry-run hosts.yaml
      placement export | placement apply --url http://other:8778 --token TOKEN -
      placement apply --every 60 --exec ./count-licences.sh
    """
    if file is not None and script is None:
        source = "standard input" if file == "-" else file
        read = functools.partial(files.from_file, file, source)
    elif script is not None and file is None:
        source = "the command's output"
        read = functools.partial(files.from_command, script, source, timeout)
    else:
        raise click.UsageError("Give either FILE or --exec.")
    if every and file == "-":
        raise click.UsageError("Standard input can be read only once: use --exec with --every.")

    if every:
        _repeat(lambda: _send(client, read(), source, dry_run), every, as_json)
        return
    text = read()
    with display.progress("Working out the changes"):
        reply = _send(client, text, source, dry_run)
    if as_json:
        display.print_json(reply)
    elif reply["changed"] or reply["dry_run"] or sys.stdout.isatty():
        _show(reply)


def _send(client: Client, text: str, source: str, dry_run: bool) -> Json:
    try:
        return files.send_document(
            text, source, lambda body, is_flawed: client.apply(body, dry_run=dry_run or is_flawed)
        )
    except Refusal as refusal:
        if refusal.error.get("code") == "placement.inventory.inuse":
            raise _DoesNotFit(printable(refusal.message)) from None
        raise


def _repeat(report: Callable[[], Json], seconds: float, as_json: bool) -> None:
    """Outlasts any failure, and says each only when it begins and when it ends."""
    trouble = None
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        while True:
            due = time.monotonic() + seconds
            try:
                reply = report()
            except (Failure, Error) as failure:
                if failure.message != trouble:
                    click.echo(f"Will try again every {seconds:g} s: {failure.message}", err=True)
                trouble = failure.message
            else:
                if trouble:
                    click.echo("Reporting again.", err=True)
                trouble = None
                if reply["changed"] and as_json:
                    click.echo(json.dumps(reply))
                elif reply["changed"]:
                    _show(reply)
            time.sleep(max(0, due - time.monotonic()))
    except KeyboardInterrupt:
        pass
    finally:
        signal.signal(signal.SIGTERM, previous)


def _show(reply: Json) -> None:
    lines = map(printable, _diff(reply))
    click.echo("\n".join(click.style(line, _COLOURS.get(line.lstrip()[0])) for line in lines))
    for warning in reply["warnings"]:
        click.echo(f"Warning: {printable(warning['message'])}", err=True)


def _diff(reply: Json) -> Iterator[str]:
    yield from (_aggregate(**change) for change in reply.get("aggregates", ()))
    for change in reply["changes"]:
        yield from _provider(change, reply.get("aggregate_names", {}))
    for key, noun in (("new_resource_classes", "resource class"), ("new_traits", "trait")):
        yield from (f"+ {noun} {name}" for name in reply[key])
    for move in reply["moves"]:
        way = f"{move['from']['name']} -> {move['to']['name']}"
        yield f"> {move['consumer']}: {move['amount']} {move['resource_class']} moves {way}"
    yield _summary(reply)


def _aggregate(before: Json | None, after: Json | None) -> str:
    old, new = (
        f"{each['name']} ({each['kind']})" if each and each["kind"] else each and each["name"]
        for each in (before, after)
    )
    if after and is_misspelt_zone(after["kind"]):
        new = f"{new}, which plans do not take for a zone: that kind is exactly `{ZONE}`"
    if old and new:
        return f"~ aggregate {old} -> {new}"
    return f"+ aggregate {new}" if new else f"- name of aggregate {old}"


def _provider(change: Json, aggregate_names: Mapping[str, str]) -> Iterator[str]:
    action, parent = change["action"], change.get("parent")
    heading = f"{_SIGNS[action]} {change['provider']['name']}"
    if parent and action != "update":
        heading += f" (under {_name(parent['before'] or parent['after'])})"
    yield heading
    if "name" in change:
        yield f"    ~ name {change['name']['before']} -> {change['name']['after']}"
    if parent and action == "update":
        yield f"    ~ parent {_name(parent['before'])} -> {_name(parent['after'])}"
    for name, pair in change.get("inventories", {}).items():
        yield f"    {_inventory(name, pair['before'], pair['after'])}"
    for key in ("traits", "aggregates"):
        for sign, side in (("+", "added"), ("-", "removed")):
            if key in change and change[key][side]:
                names = sorted(aggregate_names.get(item, item) for item in change[key][side])
                yield f"    {sign} {key} {', '.join(names)}"


def _inventory(name: str, old: Json, new: Json) -> str:
    if old and new:
        edits = (f"{key} {old[key]} -> {new[key]}" for key in new if old[key] != new[key])
        return f"~ {name} {', '.join(edits)}"
    fields = (f"{key} {value}" for key, value in unusual_fields(old or new).items())
    return f"{'+' if new else '-'} {name} {', '.join(fields)}"


def _name(provider: Json | None) -> str:
    return str(provider["name"]) if provider else "(none)"


def _summary(reply: Json) -> str:
    if not reply["changed"]:
        return "Nothing to change."
    counts = Counter(f"{change['action']}d" for change in reply["changes"])
    parts = [f"{counted(count, 'provider')} {done}" for done, count in counts.items()]
    named = Counter("named" if c["after"] else "forgotten" for c in reply.get("aggregates", ()))
    parts += [f"{counted(count, 'aggregate')} {done}" for done, count in named.items()]
    if reply["moves"]:
        parts.append(f"{counted(len(reply['moves']), 'allocation')} moved")
    lead = "Dry run. It would be" if reply["dry_run"] else "Applied"
    return f"{lead}: {', '.join(parts)}."
