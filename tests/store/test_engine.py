"""Database URLs. Nothing here connects."""

import pytest

from placement.errors import SetupError
from placement.store.db.connections import DatabaseSettings, create_engine


@pytest.mark.parametrize("password", ["a@secret", "a@secret/b", "a@secret?b", "a@secret=b"])
def test_no_part_of_a_password_is_taken_for_the_host(password: str) -> None:
    with pytest.raises(SetupError, match="%40") as refusal:
        create_engine(DatabaseSettings(f"postgresql://me:{password}@localhost/placement"))

    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me@corp:a%40b@localhost/placement",
        "postgresql://me:a%40b@localhost/placement?application_name=api@one",
    ],
)
def test_an_at_sign_may_stand_elsewhere(url: str) -> None:
    parsed = create_engine(DatabaseSettings(url)).url

    assert (parsed.password, parsed.host) == ("a@b", "localhost")
