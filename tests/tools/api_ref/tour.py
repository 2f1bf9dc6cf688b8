"""One story that calls every route, on a new service."""

import contextlib
import tempfile
from pathlib import Path

from tests.support.services import LocalCloud, write_config
from tests.tools.api_ref import (
    tour_ext,
    tour_headroom,
    tour_nova,
    tour_plans,
    tour_standard,
    tour_teams,
)
from tests.tools.api_ref.recorder import Example, Recorder


def record() -> list[Example]:
    with tempfile.TemporaryDirectory() as folder:
        config_file = write_config(Path(folder), f"sqlite:///{folder}/placement.db")
        config_file.with_name("policy.yaml").touch()
        with contextlib.closing(LocalCloud(config_file)) as cloud:
            show = Recorder(cloud)
            tour_standard.tell(show)
            tour_ext.tell(show)
            tour_teams.tell(show)
            tour_plans.tell(show)
            tour_nova.tell(show)
            tour_headroom.tell(show)
    return show.examples
