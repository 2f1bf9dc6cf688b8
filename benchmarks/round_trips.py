"""How many round trips to MariaDB the common requests take.

    python -m benchmarks.round_trips [--show]

Each figure is the least of a few, which leaves out the occasional pruning.
"""

import contextlib
import tempfile
from pathlib import Path

from benchmarks import harness
from tests.support.claims import claim
from tests.support.cloud import allocation_body, new_uuid
from tests.support.faults import round_trips_to_mysql
from tests.support.services import LocalCloud, write_config

SIZE = {"VCPU": 1, "MEMORY_MB": 1, "DISK_GB": 1}
QUERY = "resources=VCPU:1,MEMORY_MB:1,DISK_GB:1"


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--show", action="store_true", help="print the start of each statement")
    options = parser.parse_args()
    with (
        harness.database("mariadb") as engine,
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(
            LocalCloud(write_config(Path(folder), engine.create_database()))
        ) as cloud,
    ):
        host = cloud.add_host(**dict.fromkeys(SIZE, 1000))
        requests = {
            "PUT /allocations": lambda: cloud.put(
                f"/allocations/{new_uuid()}", allocation_body({host: SIZE})
            ),
            "PUT /ext/claims": lambda: claim(cloud, QUERY),
            "a search": lambda: cloud.candidates(QUERY),
            "a provider's inventories": lambda: cloud.get(
                f"/resource_providers/{host}/inventories"
            ),
        }
        for name, request in requests.items():
            runs = []
            for _ in range(5):
                with round_trips_to_mysql() as sent:
                    request()
                runs.append(sent)
            print(f"{name:28}{min(map(len, runs))}")
            for text in min(runs, key=len) if options.show else ():
                print("   ", "; ".join(" ".join(each.split())[:40] for each in text.split(";")))


if __name__ == "__main__":
    main()
