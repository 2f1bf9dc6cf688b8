"""What the tests share. The fixtures built from it are in `tests/conftest.py`."""
