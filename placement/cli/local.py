"""The former home of these names, until the last module has stopped importing them from here."""

from placement.client.local import LocalServer, announced, default_data_dir

__all__ = ["LocalServer", "announced", "default_data_dir"]
