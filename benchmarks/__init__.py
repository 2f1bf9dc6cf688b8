"""Benchmarks. Run one with `python -m benchmarks.NAME`, or `tox -e benchmarks -- NAME`."""
