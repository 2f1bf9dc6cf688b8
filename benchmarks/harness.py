"""What the benchmarks share: a seeded cloud under this checkout, the release or the peer.

    world = World("nested", 10_000)  # Or flat, sharing, wide.
    with database("postgresql") as engine, ours(engine, world, workers=2) as server:
        seconds = median_seconds(lambda: server.get("/ext/capacity"))

A server is the tests' `Server`, so it has `get`, `put`, `post`, `delete` and `database_url`.
"""

import argparse
import compileall
import contextlib
import functools
import os
import re
import signal
import statistics
import sys
import tempfile
import time
from pathlib import Path

import pytest

from benchmarks import loading, worlds
from tests.support import databases, machine
from tests.support.environments import RELEASES, cached_environment
from tests.support.peer import peer_scripts, peer_url
from tests.support.services import running_server, write_config


@contextlib.contextmanager
def database(kind):
    """A private database server that is as durable as one in production."""
    # An exit unwinds the `with` blocks, so that no server is left behind.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with databases.running_engine(kind, durable=True) as engine:
            yield engine
    except pytest.skip.Exception as missing:
        sys.exit(missing.msg)


@contextlib.contextmanager
def serve(url, workers=1, conf=None, threads=1, scripts=machine.SCRIPTS):
    """gunicorn on the database at `url`. `conf` maps a section to its options."""
    with tempfile.TemporaryDirectory() as folder:
        config_file = write_config(Path(folder), url, conf)
        with running_server(config_file, workers, threads, scripts=scripts) as server:
            yield server


def ours(engine, world, workers=1, conf=None, threads=1):
    """This checkout, on a new database that holds `world`."""
    return serve(quick_database(engine, world), workers, conf, threads)


def peer(engine, world, workers=1):
    """The peer, on a new database that holds `world`."""
    return serve(peer_database(engine, world), workers, scripts=peer_scripts())


def quickly_loaded(engine, world, scripts, workers=1):
    """One of `sides`, on a new `quick_database`."""
    return serve(quick_database(engine, world, scripts), workers, scripts=scripts)


def our_database(engine, world):
    url = engine.create_database()
    loading.load_ours(world, url)
    return url


def peer_database(engine, world):
    url = engine.create_database()
    with serve(peer_url(url), scripts=peer_scripts()) as server:
        server.put(f"/traits/{worlds.FAST}")
    loading.load_peer(world, url)
    return peer_url(url)


def quick_database(engine, world, scripts=machine.SCRIPTS, times=1):
    """A database of this checkout or the release that holds `world`, or many `times` its providers.

    It loads far sooner than `our_database`, but has no history.
    """
    url = engine.create_database()
    with serve(url, scripts=scripts) as server:
        server.put(f"/traits/{worlds.FAST}")
    loading.load_rows(world, url)
    if times > 1:
        loading.multiply_providers(url, times)
    loading.analyze(url)
    return url


def parser(docstring):
    """A script's `--help` is its whole docstring, since the manual sends readers there."""
    return argparse.ArgumentParser(
        description=docstring, formatter_class=argparse.RawDescriptionHelpFormatter
    )


def add_db(parser, default="postgresql"):
    parser.add_argument("--db", choices=databases.KINDS, default=default)


def add_against(parser, *others):
    """Add `--against`, whose default is the first of `others`, or else nothing."""
    choices = [*others, "nothing", "release"]
    parser.add_argument("--against", choices=choices, default=choices[0])


def sides(options):
    """The `bin` folder of this checkout, and with `--against release` that of the release."""
    rival = {"release": release_scripts()} if options.against == "release" else {}
    return {"ours": machine.SCRIPTS, **rival}


def print_ratio(label, seconds, target):
    """`seconds` is by side, for the same work. Returns whether the target was missed."""
    if "release" not in seconds:
        return False
    ratio = seconds["release"] / seconds["ours"]
    verdict = "met" if ratio >= target else "MISSED"
    print(f"{label}: {ratio:.2f} times as fast as the release; {target:g} is {verdict}", flush=True)
    return ratio < target


def release_database(engine, our_url):
    """A database with the release's schema, and the contents of one of ours."""
    url = engine.create_database()
    with serve(url, scripts=release_scripts()):
        pass  # It creates its tables as it starts.
    loading.copy_to_older_schema(our_url, url)
    return url


@functools.cache
def release_scripts(version="1.1"):
    """The `bin` folder of the release, which is installed from this clone on first use."""
    source = f"git+{Path(__file__).parents[1].as_uri()}@{RELEASES[version]}"
    scripts = cached_environment("release", [f"placement-service[postgresql,mysql] @ {source}"])
    # As pip would have done. Otherwise each start might compile every module again.
    compileall.compile_dir(scripts.parent / "lib", quiet=2)
    return scripts


def median_seconds(call, times=9):
    """After one call to warm up."""
    samples = []
    for _ in range(times + 1):
        began = time.perf_counter()
        call()
        samples.append(time.perf_counter() - began)
    return statistics.median(samples[1:])


def worker_pids(server):
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):  # A process may end while the list is read.
            state, parent = stat.read_text().rpartition(")")[2].split()[:2]
            if int(parent) == server.pid and state != "Z":
                found.append(int(stat.parent.name))
    return found


def cpu_seconds(server):
    """So far, of a server's workers and of their sessions in PostgreSQL."""
    own = "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
    with databases.connect(server.database_url) as connection:
        sessions = connection.exec_driver_sql(f"{own} AND pid <> pg_backend_pid()").scalars().all()
    ticks = 0
    for pid in [*worker_pids(server), *sessions]:
        with contextlib.suppress(OSError):
            ticks += sum(
                map(int, Path(f"/proc/{pid}/stat").read_text().split(")")[-1].split()[11:13])
            )
    return ticks / os.sysconf("SC_CLK_TCK")


def peak_megabytes(server):
    """The highest resident size that any of a server's workers has reached."""
    statuses = [Path(f"/proc/{pid}/status").read_text() for pid in worker_pids(server)]
    return max((int(re.search(r"VmHWM:\s*(\d+)", s)[1]) / 1024 for s in statuses), default=0)
