"""Asking for plans in tests, and carrying them out."""

import itertools

from tests.support.claims import claim, mover, path_of


def plan(cloud, kind, status=200, **body):
    """plan(cloud, "drain", host="cn1"). A refusal is returned as its `Reply`."""
    __tracebackhide__ = True
    reply = cloud.post(f"/ext/{kind}", body, status=status)
    return reply.json if status == 200 else reply


def destinations(made):
    """The name of each mover's new host."""
    return {move["consumer"]: move["host"]["name"] for move in made["moves"]}


def waves(made):
    return [list(wave) for _, wave in itertools.groupby(made["moves"], lambda move: move["wave"])]


def make_wave(cloud, wave, **confirmation):
    moving = claim(cloud, *(mover(m["consumer"], allocations=m["allocations"]) for m in wave))
    cloud.post(f"{path_of(moving)}/confirm", confirmation or None)


def carry_out(cloud, made, **confirmation):
    for wave in waves(made):
        make_wave(cloud, wave, **confirmation)


def host_with(cloud, name, total, *sizes, **fields):
    """A host with so many VCPU, and consumers of these sizes, whose UUIDs are returned."""
    host = cloud.add_host(name, VCPU=total, **fields)
    return [cloud.allocate(host, VCPU=size) for size in sizes]
