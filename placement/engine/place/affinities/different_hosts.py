"""`different_hosts`: no two members on one host."""

from placement.engine.place.affinities.same_host import SameHost


class DifferentHosts(SameHost):
    together = False
