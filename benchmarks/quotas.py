"""What the check of quotas costs a claim, in a project with a quota and in one without."""

import contextlib
import statistics
import tempfile
import time
from pathlib import Path
from unittest import mock

from benchmarks import harness
from benchmarks.worlds import World
from placement.store.usage import quotas
from tests.support.claims import claim
from tests.support.services import LocalCloud, write_config


def skip_check(*_):
    """A plain function, since a mock that records its calls takes time."""


def measure_quotas(cloud, world):
    """In this process, so that the check can be taken out for comparison."""
    free, limited = world.projects[:2]
    cloud.put(f"/ext/quotas/{limited}", {"resources": {"VCPU": 10**9}})
    no_check = mock.patch.object(quotas, "enforce", skip_check)
    kinds = {
        "with no check at all": (free, no_check),
        "in a project without a quota": (free, contextlib.nullcontext()),
        "in a project with one": (limited, contextlib.nullcontext()),
    }
    samples = {name: [] for name in kinds}
    for _ in range(150):
        for name, (project, context) in kinds.items():
            with context:
                began = time.perf_counter()
                claim(cloud, "resources=VCPU:1", project_id=project)
                samples[name].append(time.perf_counter() - began)
    medians = {name: statistics.median(each) for name, each in samples.items()}
    for name, seconds in medians.items():
        ratio = seconds / medians["with no check at all"]
        print(f"a claim {name:30}{seconds * 1000:6.2f} ms  {ratio:.2f} times")
    consumers = cloud.get(f"/ext/consumers?project_id={limited}").json["total"]
    print(f"that project has {consumers:,} consumers")


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=10_000)
    harness.add_db(parser)
    options = parser.parse_args()
    world = World("flat", options.hosts, seed=1)
    with harness.database(options.db) as engine, tempfile.TemporaryDirectory() as folder:
        url = harness.quick_database(engine, world)
        config_file = write_config(Path(folder), url)
        with contextlib.closing(LocalCloud(config_file)) as cloud:
            measure_quotas(cloud, world)


if __name__ == "__main__":
    main()
