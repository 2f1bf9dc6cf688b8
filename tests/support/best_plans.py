"""The best that any plan could do on a small `Site`, found by trying everything."""

import itertools
from collections import Counter

from tests.support.sites import DISABLED


def most_placed(site, vms, closed, *, any_zone=False):
    """How many of these consumers can find places at once, outside the `closed` hosts."""
    options = {
        vm: [place for place in site.destinations(vm, any_zone=any_zone) if place[0] not in closed]
        for vm in vms
    }
    # They are taken out first, since the closed hosts can take nobody in their place.
    homes = {vm: site.put(vm, None, Counter()) for vm in vms}

    def most(rest, to_beat):
        if len(rest) <= to_beat or not rest:
            return 0
        (vm, *others), best = rest, 0
        for host, amounts in options[vm]:
            if best < len(rest) and site.has_room(amounts):
                site.put(vm, host, amounts)
                if site.groups_hold():
                    best = max(best, 1 + most(others, max(best, to_beat) - 1))
                site.put(vm, None, Counter())
        return max(best, most(others, max(best, to_beat)))

    placed = most(vms, 0)
    for vm, home in homes.items():
        site.put(vm, *home)
    return placed


def most_emptied(site):
    """The most hosts that can be emptied onto others in use, and the fewest moves that do it."""
    in_use = [host for host in site.hosts if site.residents([host])]
    idle = [host for host in site.hosts if host not in in_use]
    for size in range(len(in_use) - 1, 0, -1):
        choices = [(site.residents(hosts), hosts) for hosts in itertools.combinations(in_use, size)]
        for vms, hosts in sorted(choices, key=lambda choice: len(choice[0])):
            if any(vm.pinned for vm in vms):
                continue
            if most_placed(site, vms, [*hosts, *idle]) == len(vms):
                return size, len(vms)
    return 0, 0


def fits(site, ask, count):
    """Whether so many of the request fit at once, on hosts that are enabled."""
    if not count:
        return True
    for host, amounts in site.places(ask):
        if DISABLED not in host.traits and site.has_room(amounts):
            site.used.update(amounts)
            found = fits(site, ask, count - 1)
            site.used.subtract(amounts)
            if found:
                return True
    return False


def fewest_moves(site, ask, count, most):
    """The shortest sequence of moves after which the request fits, or None if over `most`."""

    def works(moved, left, seen):
        if not left:
            return fits(site, ask, count)
        for vm in site.vms.values():
            if vm in moved or vm.pinned or not vm.host:
                continue
            for number, (host, amounts) in enumerate(site.destinations(vm)):
                state = moved | {vm: number}
                if not site.has_room(amounts) or frozenset(state.items()) in seen:
                    continue
                home = site.put(vm, host, amounts)
                found = False
                if site.groups_hold():
                    seen.add(frozenset(state.items()))
                    found = works(state, left - 1, seen)
                site.put(vm, *home)
                if found:
                    return True
        return False

    return next((moves for moves in range(most + 1) if works({}, moves, set())), None)
