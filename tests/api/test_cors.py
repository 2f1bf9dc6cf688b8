"""Cross-origin requests from browsers."""

from collections.abc import Callable

import pytest

from tests.support.cloud import Cloud, Reply

ORIGIN = "https://console.example"
PREFLIGHT = {
    "X-Auth-Token": None,
    "Origin": ORIGIN,
    "Access-Control-Request-Method": "PUT",
    "Access-Control-Request-Headers": "x-auth-token, content-type",
}


@pytest.fixture
def sharing_cloud(start_cloud: Callable[..., Cloud]) -> Cloud:
    return start_cloud(conf={"cors": {"allowed_origin": f"https://other.example,{ORIGIN}"}})


def grants(reply: Reply) -> dict[str, str]:
    prefix = "Access-Control-"
    return {k.removeprefix(prefix): v for k, v in reply.headers.items() if k.startswith(prefix)}


def test_cors_is_off_by_default(sqlite_cloud: Cloud) -> None:
    assert not grants(sqlite_cloud.get("/traits", headers={"Origin": ORIGIN}))
    assert not grants(sqlite_cloud.request("OPTIONS", "/", headers=PREFLIGHT, status=405))


def test_a_preflight_is_granted_just_what_it_asks_for(sharing_cloud: Cloud) -> None:
    reply = sharing_cloud.request("OPTIONS", "/anywhere", headers=PREFLIGHT, status=200)

    assert grants(reply) == {
        "Allow-Origin": ORIGIN,
        "Allow-Methods": "PUT",
        "Allow-Headers": "x-auth-token,content-type",
        "Allow-Credentials": "true",
        "Max-Age": "3600",
    }
    assert (reply.body, reply.headers["Content-Type"]) == (b"", None)
    assert reply.headers["Vary"] == "Origin"
    assert "X-Openstack-Request-Id" in reply.headers


def test_a_preflight_that_asks_too_much_is_granted_nothing(sharing_cloud: Cloud) -> None:
    for excess in (
        {"Origin": None},
        {"Origin": f"{ORIGIN}.example"},
        {"Access-Control-Request-Method": "put"},
        {"Access-Control-Request-Method": None},
        {"Access-Control-Request-Headers": "x-auth-token, x-secret"},
    ):
        reply = sharing_cloud.request("OPTIONS", "/traits", headers=PREFLIGHT | excess, status=200)

        assert not grants(reply), excess


def test_an_allowed_origin_may_read_any_reply(sharing_cloud: Cloud) -> None:
    browser = sharing_cloud.with_headers({"Origin": ORIGIN})

    success = browser.get("/traits")
    refusal = browser.get("/traits", headers={"X-Auth-Token": None}, status=401)

    assert grants(success) == grants(refusal)
    assert grants(success)["Allow-Origin"] == ORIGIN
    assert "OpenStack-API-Version" in grants(success)["Expose-Headers"].split(",")
    vary = ",".join(success.headers.get_all("Vary"))
    assert {name.strip() for name in vary.split(",")} == {"openstack-api-version", "Origin"}
    assert not grants(browser.get("/traits", headers={"Origin": "https://stranger.example"}))


def test_a_star_allows_every_origin(start_cloud: Callable[..., Cloud]) -> None:
    cors = {"allowed_origin": "*", "allow_credentials": False, "max_age": 0}

    reply = start_cloud(conf={"cors": cors}).request("OPTIONS", "/", headers=PREFLIGHT)

    assert grants(reply).keys() == {"Allow-Origin", "Allow-Methods", "Allow-Headers"}
    assert grants(reply)["Allow-Origin"] == "*"
