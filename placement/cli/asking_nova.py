"""What the commands that call Nova share."""

import contextlib
import os
from collections.abc import Iterator

import click

from placement.cli.display import harmless
from placement.cli.failure import Failure
from placement.nova.compute import Compute, NovaError


@contextlib.contextmanager
def asking_nova() -> Iterator[Compute]:
    """Nova, with the command's own credentials. An error of Nova's ends the command."""
    cloud = click.get_current_context().params.get("os_cloud")
    if not (cloud or os.environ.get("OS_AUTH_URL")):
        raise Failure("To ask Nova, give --os-cloud, or set the OS_* variables of an openrc file.")
    try:
        with contextlib.closing(Compute(cloud)) as compute:
            yield compute
    except NovaError as error:
        raise Failure(harmless(str(error))) from None
