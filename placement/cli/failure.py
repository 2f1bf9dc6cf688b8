"""How a command ends when it cannot do its job."""

import click


class Failure(click.ClickException):
    """One clear line, and exit status 2."""

    exit_code = 2
