"""`bench.py`, with the same options, except that our side is loaded through the store.

Loading a large cloud over HTTP takes many times as long. What is timed and checked is the same.
"""

import sys

import harness
from harness import worlds


def load_through_the_store(world, server, threads):
    (line,) = (x for x in server.config_file.read_text().splitlines() if x.startswith("connection"))
    harness.load(world, line.partition("=")[2].strip())


if __name__ == "__main__":
    import bench

    worlds.load_by_api = load_through_the_store
    sys.argv[1:1] = ["--bin", str(harness.BIN)]
    sys.exit(bench.main())
