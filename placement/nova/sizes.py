"""Whether a server holds the amounts that its flavor asks for."""

from collections.abc import Mapping

from placement.model.host_kinds import CPU_CLASSES
from placement.nova.records import Server


def is_right_size(server: Server, held: Mapping[str, int]) -> bool:
    return right_size(server, held) == held


def right_size(server: Server, held: Mapping[str, int]) -> dict[str, int]:
    """What a server holds, with the amounts that contradict its flavor put right.

    Ports, devices and the image add classes of their own, which are left as they are.
    """
    wanted = dict(server.resources or {})
    if "DISK_GB" in wanted and held.get("DISK_GB", 0) == wanted["DISK_GB"] - server.root_gb:
        del wanted["DISK_GB"]
    # An image can ask for pinned CPUs, with one more for the emulator, and a pinned flavor may be
    # given shared ones.
    asked_kinds, held_kinds = (
        {name for name in CPU_CLASSES if name in each} for each in (wanted, held)
    )
    if asked_kinds and held_kinds and asked_kinds != held_kinds:
        asked, have = (sum(each.get(name, 0) for name in CPU_CLASSES) for each in (wanted, held))
        wanted = {name: amount for name, amount in wanted.items() if name not in CPU_CLASSES}
        if abs(asked - have) > 1:
            held = {name: amount for name, amount in held.items() if name not in CPU_CLASSES}
            wanted[min(held_kinds)] = asked
    return {**held, **wanted}
