"""How long each page of the dashboard takes in Chromium, with every history loaded."""

import os
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from types import SimpleNamespace
from urllib.parse import quote

from bench.daemon import WORDS_ONLY, Daemon
from bench.report import table
from bench.suites import histories
from tests.web.browser.chromium import Tab, chromium
from tests.web.serving import Ui

_RUNS, _PROMPTS, _NOTES, _TURNS_A_PAGE = 5, 50, 10, 20  # the middle two for each history
_TARGET = 1000  # milliseconds
# From the start of the navigation to the frame after the page is drawn.
_STOPWATCH = """window.drawn = new Promise((done) => {
    const check = () => document.querySelector("main:not([aria-busy]) h1")
        && requestAnimationFrame(() => setTimeout(() => done(performance.now())));
    new MutationObserver(check).observe(document, {childList: true, subtree: true});
})"""


def measure(corpora, work):
    with loaded(histories(corpora), work) as (daemon, tab):
        counts, rows = daemon.call("status")["counts"], []
        tab.page.add_init_script(_STOPWATCH)
        for name, route in routes(daemon).items():
            runs = [_load(tab, route) for _ in range(_RUNS)]
            rows.append(
                [name, f"{median(runs):,.0f} ms", f"{max(runs):,.0f} ms", "yes" if max(runs) <= _TARGET else "**no**"]
            )
        if tab.faults:
            raise RuntimeError(f"a page failed: {tab.faults}")
    title = f"Loading the dashboard among {counts['messages']:,} messages in {counts['sessions']} sessions"
    yield table(title, ["Page", "Median", f"Slowest of {_RUNS}", "Within 1 s"], rows)


@contextmanager
def loaded(found, work):
    """A daemon that holds the histories, some notes and some prompts, and a tab that is signed in to it."""
    with Daemon(work / "dashboard", **WORDS_ONLY) as daemon:
        for history in found:
            daemon.ingest(history.files, history.name)
            for prompt in history.prompts[:_NOTES]:
                daemon.call("remember", text=prompt["text"], project=history.name)
        daemon.settle()
        for history in found:
            for prompt in history.prompts[-_PROMPTS:]:
                daemon.call("auto_recall", session=prompt["session"], project=history.name, prompt=prompt["text"])
        programs = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{daemon.environment['PATH']}"}
        home = SimpleNamespace(env=daemon.environment | programs, path=daemon.folder)
        with closing(Ui(home)) as ui, chromium() as browser:
            yield daemon, Tab(browser, ui).sign_in()


def routes(daemon):
    longest = max(daemon.call("sessions", limit=1000)["sessions"], key=lambda one: one["messages"])
    session, project = longest["session"], longest["project"]
    turns = daemon.call("turns", id=session, limit=200)["turns"]
    pages = [turns[at : at + _TURNS_A_PAGE] for at in range(0, len(turns), _TURNS_A_PAGE)]
    heaviest = max(pages, key=lambda page: len(str(page)))
    files = [path for turn in turns for path in turn.get("files", ())]
    return {
        "Projects": "home",
        **{f"Home of {one['name']}": f"home/{one['name']}" for one in daemon.call("overview")["projects"]},
        "Sessions": "sessions",
        f"The longest session ({longest['messages']:,} messages), its fullest page": (
            f"sessions/{session}?page={pages.index(heaviest) + 1}"
        ),
        "Its most edited file": f"file/{quote(max(files, key=files.count), safe='')}?project={project}",
        "A message": f"record/{heaviest[0]['id']}",
        "A note": f"record/{daemon.call('list', limit=1)['records'][0]['id']}",
        "Newest notes": "search",
        "A search": f"search?q={quote(longest['title'])}",
        "Graph, where to start": "graph",
        "Graph around the commonest entity": f"graph/{quote(daemon.call('entities')['entities'][0]['id'], safe='')}",
        **{name: name.lower() for name in ("Add", "Lessons", "Prompts", "Review", "Health", "Settings")},
    }


def _load(tab, route):
    tab.page.evaluate("(hash) => history.replaceState(null, '', hash)", f"#/{route}")
    tab.page.reload(wait_until="commit")
    return tab.page.evaluate("window.drawn")
