"""Mistakes in `[keystone_authtoken]`. A real Keystone is in `system/test_keystone.py`."""

from collections.abc import Callable

import pytest

from placement.errors import SetupError
from tests.support.cloud import Cloud


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"auth_type": "password", "password": "se$cret"}, r"Write \$\$"),
        ({"auth_type": "pasword"}, "pasword"),
    ],
)
def test_an_unusable_section_stops_the_service_and_shows_no_password(
    start_cloud: Callable[..., Cloud], options: dict[str, str], cause: str
) -> None:
    section = {"auth_url": "http://keystone.invalid/v3", **options}

    with pytest.raises(SetupError, match=cause) as refusal:
        start_cloud(conf={"api": {"auth_strategy": "keystone"}, "keystone_authtoken": section})

    assert "cret" not in str(refusal.value)
