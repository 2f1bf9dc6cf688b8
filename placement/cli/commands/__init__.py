"""The subcommands of `placement`, a module each."""
