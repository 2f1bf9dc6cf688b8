"""API calls, and time until all is shown, for the dashboard's overview and host list.

Each visit is a new browser profile, so the time includes fetching and compiling the page.
"""

import shutil
import statistics

from playwright.sync_api import sync_playwright

from benchmarks import harness, worlds
from tests.support.browser import CHROMIUM_FLAGS

# The address, what must have been drawn, and what must not be loading any more.
VIEWS = {
    "overview, its first figures": ("", ".class", ".class [aria-busy=true]"),
    "overview, all of it": ("", ".heat path", "[aria-busy=true]"),
    "host list": ("hosts", "tbody tr", "[aria-busy=true]"),
}

# Notes the time of the first frame after the view has drawn, and nothing is loading.
STOPWATCH = """
sessionStorage.setItem("placement-token:/dashboard/", "admin");
window.shown = new Promise((resolve) => {
  new MutationObserver((_, observer) => {
    if (!document.querySelector(%r) || document.querySelector(%r)) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
  }).observe(document, { subtree: true, childList: true, attributes: true });
});
"""
CALLS = """performance.getEntriesByType("resource")
  .filter((entry) => entry.initiatorType === "fetch")
  .map((entry) => [new URL(entry.name).pathname, entry.duration, entry.encodedBodySize])"""


def visit(browser, url, path, drawn, busy):
    """Milliseconds from the start of navigation, and each API call's path, time and size."""
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        page = context.new_page()
        page.add_init_script(STOPWATCH % (drawn, busy))
        page.goto(f"{url}/dashboard/#/{path}", wait_until="commit")
        page.wait_for_selector(drawn, state="attached", timeout=120_000)
        milliseconds = page.evaluate("shown")
        assert not page.get_by_role("alert").count(), page.get_by_role("alert").all_inner_texts()
        return milliseconds, page.evaluate(CALLS)


def report(title, visits):
    times, calls = [time for time, _ in visits], max((calls for _, calls in visits), key=len)
    print(
        f"{title}: {len(calls)} API calls, shown in {statistics.median(times):.0f} ms "
        f"(median of {len(times)}; slowest {max(times):.0f} ms)"
    )
    for path, _, size in sorted(calls):
        waits = [wait for _, each in visits for name, wait, _ in each if name == path]
        print(f"    {path:<16}{statistics.median(waits):6.0f} ms{size / 1000:8.0f} kB")


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=10_000)
    harness.add_db(parser, "sqlite")
    parser.add_argument("--visits", type=int, default=7)
    options = parser.parse_args()
    world = worlds.World("sharing", options.hosts, seed=1)
    print(f"{options.hosts:,} hosts and {len(world.consumers):,} consumers on {options.db}")
    with (
        harness.database(options.db) as engine,
        harness.ours(engine, world, workers=2, threads=16) as server,
        sync_playwright() as playwright,
        playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS
        ) as browser,
    ):
        for title, view in VIEWS.items():
            # The first two warm the workers and the browser.
            visits = [visit(browser, server.url, *view) for _ in range(2 + options.visits)]
            report(title, visits[2:])


if __name__ == "__main__":
    main()
