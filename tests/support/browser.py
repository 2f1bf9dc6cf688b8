"""The dashboard in a browser tab, found as a person would: by roles and words."""

import re

from playwright.sync_api import Locator, Page, Request, expect

CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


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
                "to => new Promise(done => { onhashchange = () => done(); location.hash = to })",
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
