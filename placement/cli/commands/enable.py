"""`placement enable`"""

import click

from placement.cli import display, syncing
from placement.cli.commands.disable import set_disabled
from placement.cli.options.connection import with_client
from placement.cli.options.selection import require_selection, selected_hosts, with_selection
from placement.cli.pursuing.session import enable
from placement.cli.syncing import asking_nova
from placement.client import Client
from placement.errors import listed
from placement.model.roll import RollState
from placement.model.selection import Selection
from placement.nova.migrating import Services, is_ours
from placement.text.spelling import counted


@click.command()
@with_selection
@click.option("--nova", is_flag=True, help="Enable in Nova what --nova or a roll has disabled.")
@click.option("--dry-run", is_flag=True, help="Show which hosts would change, and stop.")
@with_client
def command(
    client: Client, as_json: bool, selection: Selection | None, nova: bool, dry_run: bool
) -> None:
    """Take COMPUTE_STATUS_DISABLED away from hosts, in one transaction.

    Nova would put it back on a host whose service is disabled: give --nova for those. It leaves
    alone what somebody else has disabled, and what a running roll has out.

    \b
    Examples:
      placement enable cn1
      placement enable --in rack3 --nova
    """
    if nova:
        _enable_in_nova(client, require_selection(selection), dry_run, as_json)
    else:
        set_disabled(client, require_selection(selection), False, dry_run, as_json)


def _enable_in_nova(client: Client, selection: Selection, dry_run: bool, as_json: bool) -> None:
    providers, enabled, left = selected_hosts(client, selection), [], {}
    running = (roll for roll in client.rolls() if roll["state"] == RollState.RUNNING)
    in_roll = {host["name"]: roll["name"] for roll in running for host in roll["out"]}
    with asking_nova() as compute:
        services = Services(compute)
        for host in services.hosts(providers):
            service = services.known.get(host.name)
            if not service or service["status"] != "disabled":
                continue
            if host.flaw:
                left[host.name] = "Its service has nodes that are not selected."
            elif host.name in in_roll:
                left[host.name] = f"The roll {in_roll[host.name]} has it out."
            elif not is_ours(service):
                why = service["disabled_reason"] or "no reason given"
                how = f"openstack compute service set --enable {host.name} nova-compute"
                left[host.name] = f"Somebody else disabled it ({why}). To enable it: `{how}`."
            else:
                enabled.append(host.name)
                if not dry_run:
                    enable(client, services, host)
        if enabled and not dry_run:
            syncing.sync_hosts(client, compute, enabled)
    down = [name for name in enabled if services.known[name]["state"] == "down"]
    if as_json:
        display.print_json(
            {"dry_run": dry_run, "enabled": enabled, "down": down, "left_disabled": left}
        )
        return
    verb = "Dry run. It would enable" if dry_run else "Enabled"
    names = f": {listed(enabled, 50)}" if enabled else ""
    display.say(f"{verb} {counted(len(enabled), 'host')} in Nova{names}.")
    for name in down:
        how = "Start its nova-compute."
        if services.known[name].get("forced_down"):
            how = f"Once it runs: `openstack compute service set --up {name} nova-compute`."
        display.say(f"{name} is down, so it takes nothing yet. {how}")
    for name, reason in left.items():
        display.say(f"{name} stays disabled. {reason}")
