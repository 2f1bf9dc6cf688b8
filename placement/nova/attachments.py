"""Finding the ports and shares that bear on servers' moves, which Nova's lists do not show."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from placement.nova.compute import Compute, NovaError
from placement.nova.facts import Attachment

_Found = Iterator[tuple[str, Attachment]]

_OF_VNIC_TYPE = {
    "accelerator-direct": Attachment.ACCELERATOR_PORT,
    "accelerator-direct-physical": Attachment.ACCELERATOR_PORT,
    **dict.fromkeys(
        ("direct", "direct-physical", "macvtap", "remote-managed", "vdpa", "virtio-forwarder"),
        Attachment.SRIOV_PORT,
    ),
}
_LIVE_VDPA = (2, 93)  # The newest microversion of Zed, which first moved such a port live.
_SHARES = (2, 97)
_MOST_IN_A_URL = 100
_MOST_ASKED_FOR_SHARES = 1000


def find_attachments(compute: Compute, projects: Mapping[str, str]) -> dict[str, set[Attachment]]:
    """By server, as `projects` is. A service that cannot be read does not stop a sync."""
    found = defaultdict(set)
    for uuid, attachment in (*_ports(compute, projects), *_shares(compute, projects)):
        found[uuid].add(attachment)
    return found


def _ports(compute: Compute, servers: Collection[str]) -> _Found:
    if not (servers and compute.has_service("network")):
        return
    try:
        for port in compute.ports(list(servers) if len(servers) <= _MOST_IN_A_URL else ()):
            uuid, vnic_type = port["device_id"], port.get("binding:vnic_type")
            if uuid in servers and vnic_type in _OF_VNIC_TYPE:
                yield uuid, _OF_VNIC_TYPE[vnic_type]
                if vnic_type == "vdpa" and compute.version < _LIVE_VDPA:
                    yield uuid, Attachment.OLD_VDPA_PORT
    except NovaError:
        yield from ((uuid, Attachment.UNREAD_PORTS) for uuid in servers)


def _shares(compute: Compute, projects: Mapping[str, str]) -> _Found:
    """Nova tells of one server's in a call, so Manila first says which are worth asking about."""
    if compute.version < _SHARES or not (projects and compute.has_service("shared-file-system")):
        return
    unread = list(projects)
    try:
        shares = compute.shares() if compute.has_locked_share_access() else []
        if not any(share["is_public"] for share in shares):
            owners = {share["project_id"] for share in shares}
            unread = [uuid for uuid in unread if projects[uuid] in owners]
        for _ in range(min(len(unread), _MOST_ASKED_FOR_SHARES)):
            if compute.has_share(unread[-1]):
                yield unread[-1], Attachment.SHARE
            unread.pop()
    except NovaError:
        pass  # Each of the rest would fail, or wait, as long.
    yield from ((uuid, Attachment.UNREAD_SHARES) for uuid in unread)
