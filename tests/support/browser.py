"""The dashboard in a browser tab, found as a person would: by roles and words."""

import re
from collections.abc import Mapping

from playwright.sync_api import Locator, Page, Request, expect

CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


def tell_facts(cloud, hosts, down=(), disabled=(), servers=None, specs=None) -> None:
    """As a sync would. `servers` has each one's name and status, and `specs` are their flavor's."""
    common = {"project": "project", "flavor": "f", "image": "i", "hints": {}}
    facts = {
        "hosts": {
            uuid: {"service": uuid, "is_down": uuid in down, "is_disabled": uuid in disabled}
            for uuid in hosts
        },
        "flavors": {"f": {"vcpus": 1, "ram": 1, "extra_specs": specs or {}}},
        "images": {"i": {"is_whole": True}},
        "servers": {
            uuid: {"name": name, "status": status, **common}
            for uuid, (name, status) in (servers or {}).items()
        },
    }
    cloud.post("/ext/nova/facts", {**facts, "ends_sync": True})


class Tab:
    def __init__(self, page: Page, root: str) -> None:
        self.page, self.root = page, root
        self.main, self.dialog = page.get_by_role("main"), page.get_by_role("dialog")
        self._requests: list[Request] = []
        self._logged: list[str] = []
        self._expected: list[str] = []
        page.on("request", lambda request: self._requests.append(request))
        page.on("console", lambda message: self._logged.append(message.text))
        page.on("pageerror", lambda error: self._logged.append(str(error)))

    def open(self, view: str = "", token: str = "admin") -> None:
        """Sign in, unless that is done, and wait until `view` has loaded."""
        if self.page.url == "about:blank":
            self.page.goto(f"{self.root}/dashboard/#/{view}")
            self.sign_in(token)
        else:
            # The view is replaced in an event of its own, after the address has changed.
            self.page.evaluate(
                """to => new Promise(done => {
                    onhashchange = () => done();
                    if (location.hash !== `#${to}`) location.hash = to;
                    else dispatchEvent(new HashChangeEvent("hashchange"));
                })""",
                f"/{view}",
            )
        self.settle()

    def sign_in(self, token: str) -> None:
        self.field("Token").fill(token)
        self.field("Token").press("Enter")

    def settle(self) -> None:
        expect(self.page.locator("[aria-busy=true]")).to_have_count(0)

    def card(self, title: str) -> Locator:
        return self.page.get_by_role("region", name=title, exact=True)

    def rows(self, card: str | None = None) -> Locator:
        return (self.card(card) if card else self.main).locator("tbody tr")

    def field(self, label: str) -> Locator:
        return self.page.get_by_label(label, exact=True)

    def enter(self, label: str, text: str) -> None:
        self.field(label).fill(text)
        self.field(label).press("Enter")

    def fill_in(self, values: Mapping[str, str]) -> None:
        for label, value in values.items():
            if self.field(label).evaluate("field => field.matches('select')"):
                self.field(label).select_option(value)
            else:
                self.field(label).fill(value)

    def press(self, button: str) -> None:
        self.main.get_by_role("button", name=button, exact=True).click()

    def follow(self, link: str) -> None:
        self.main.get_by_role("link", name=link).first.click()

    def answer(self, button: str) -> None:
        self.dialog.get_by_role("button", name=button, exact=True).click()

    def api_calls(self) -> list[str]:
        """Apart from those that follow events."""
        fetches = (request.url for request in self._requests if request.resource_type == "fetch")
        return [url for url in fetches if "/ext/events" not in url]

    def expect_refusal(self, cause: int | str) -> None:
        """Chromium itself logs every failed call, with its status or its network error."""
        self._expected.append(f"Failed to load resource: .*{cause}")

    def surprises(self) -> list[str]:
        logged = [
            text for text in self._logged if not any(re.match(p, text) for p in self._expected)
        ]
        return logged + [r.url for r in self._requests if not r.url.startswith(f"{self.root}/")]
