"""`python -m bench.dashboard`: how long each page takes among 100,000 messages, and in which call."""

import os
from contextlib import closing
from statistics import median
from urllib.parse import quote

from bench.filler import session_files
from tests.support.home import Home
from tests.web.browser import example
from tests.web.browser.chromium import Tab, chromium
from tests.web.serving import Ui

MESSAGES, RUNS = 100_000, 7
# From the change of address to the frame after the page is drawn, with each request that it made.
DRAW = """async (hash) => {
    const main = document.querySelector("main");
    history.replaceState(null, "", "#");
    performance.clearResourceTimings();
    const began = performance.now();
    await new Promise((done) => {
        const whole = () => document.querySelector("[aria-busy]") || done();
        new MutationObserver(whole).observe(main, {childList: true, subtree: true});
        location.hash = hash;
    });
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const calls = performance.getEntriesByType("resource").filter(({name}) => name.includes("/dashboard/"));
    return [performance.now() - began, calls.map(({name, duration}) => [duration, name.split("/").at(-1)])];
}"""


def routes(home, notes):
    message = home.call("list", session="stdlib-1000", limit=1)["records"][0]["id"]
    entity = home.call("entities", limit=1)["entities"][0]["id"]
    return {
        "Newest notes": "search",
        "A search": "search?q=read+the+file+header",
        "Messages, first page": "search?kind=message",
        "Messages, last page": f"search?kind=message&page={MESSAGES // 25}",
        "A note": f"record/{notes.retry}",
        "A message": f"record/{message}",
        "Sessions": "sessions",
        "A session": "sessions/stdlib-1000",
        "Graph, where to start": "graph",
        "Graph around the commonest entity": f"graph/{quote(entity, safe='')}",
        "Prompts": "prompts",
        "Review": "review",
        "Health": "health",
        "Settings": "settings",
    }


def report(home, notes):
    with closing(Ui(home)) as ui, chromium() as browser:
        tab = Tab(browser, ui).sign_in()
        for name, route in routes(home, notes).items():
            runs = sorted(tab.page.evaluate(DRAW, f"#/{route}") for _ in range(RUNS))
            slowest, method = max(runs[RUNS // 2][1])
            print(f"{name:36}{median(run[0] for run in runs):6.0f} ms   of which {method} {slowest:.0f}", flush=True)
        assert tab.faults == []
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    with closing(Home()) as scratch:
        example_notes = example.fill(scratch)
        session_files(scratch.path / "filler", MESSAGES)
        scratch.call("ingest", paths=[str(scratch.path / "filler")], project="library")
        scratch.call("settle")
        report(scratch, example_notes)
