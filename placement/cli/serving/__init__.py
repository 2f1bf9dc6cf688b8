"""The parts of `placement serve`."""
