"""`placement`. A command's module is imported only when it is called, so that help is quick."""

import importlib

import click

# Each is `command` in the module of its name under `commands`.
_COMMANDS = {
    "serve": "Run the service.",
    "explain": "Say why a request does or does not fit.",
    "fit": "Count how many more of a request fit.",
    "claim": "Choose hosts and allocate in one step.",
    "drain": "Plan moving everything off a host.",
    "apply": "Make the providers match a file.",
    "export": "Print the providers as a file for apply.",
    "tree": "Show hosts with their usage.",
    "capacity": "Show how full the cloud is.",
    "consumers": "List who holds what.",
    "history": "List who changed what.",
    "audit": "Find over-commits, leaks and other trouble.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(
            f"placement.cli.commands.{cmd_name}"
        ).command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="placement-service", message="%(version)s")
def main() -> None:
    """Run a placement service, or look after one.

    Exit status: 0 for success, 1 for "does not fit", 2 for an error.

    \b
    Examples:
      placement serve --demo
      placement tree
      placement explain --resource VCPU=4 --resource VGPU=1
    """
