"""How the processor time of an operation grows with ten times the data. Linux only, and without the models."""

import random
from contextlib import closing, contextmanager

from bench.measures import cpu_seconds
from bench.report import SPEED_COLUMNS, at_most, ratio_row, table
from tests.support.home import Home
from tests.support.transcripts import Claude
from tests.support.upkeep import use_for

_FACTOR, _MOST = 10, 12
_REPEATS = 20  # of a short call
_SETTINGS = {"MEMD_UPKEEP_INTERVAL": "10000000", "MEMD_SOURCES_RESCAN_INTERVAL": "3600"}  # no timer adds its work
_SECRET = "plover-4417-quince"


def measure(_corpora, _work):
    for what, scenario, size in (
        ("notes in a project", _notes, 100),
        ("messages in a session", _session, 500),
        ("project folders", _folders, 50),
        ("namespaces", _namespaces, 20),
    ):
        # The small run comes before and after, since the machine's speed drifts.
        before, many, after = (_costs(scenario, times * size) for times in (1, _FACTOR, 1))
        rows = [ratio_row(name, many[name], (before[name] + after[name]) / 2, at_most(_MOST)) for name in many]
        yield table(f"{_FACTOR * size:,} {what}, against {size:,}", SPEED_COLUMNS, rows)


class _Run:
    """One daemon, made-up text for it, and what each operation has cost."""

    def __init__(self, home):
        self.home, self.costs, self._random = home, {}, random.Random(1)
        letters = (self._random.choices("bcdfghklmnprstaeiou", k=self._random.randint(4, 9)) for _ in range(20_000))
        self._words = list(map("".join, letters))

    def sentence(self, words=14):
        return " ".join(self._random.choices(self._words, k=words)) + "."

    @contextmanager
    def counting(self, name, calls=1):
        start = cpu_seconds(self.home.process.pid)
        yield
        self.costs[name] = (cpu_seconds(self.home.process.pid) - start) / calls

    def once(self, name, method, **params):
        """One call, with the background work that it leaves."""
        self.home.call("settle")
        with self.counting(name):
            answer = self.home.call(method, **params)
            self.home.call("settle")
        return answer

    def reads(self, **place):
        for name, call in (
            ("`status`", lambda _: self.home.call("status")),
            ("The briefing", lambda at: self.home.call("session_start", session=f"start {at}", **place)),
            ("A prompt", lambda at: self.home.call("auto_recall", session=str(at), prompt=self.sentence(), **place)),
        ):
            call(-1)
            with self.counting(name, _REPEATS):
                for at in range(_REPEATS):
                    call(at)

    def to_the_end(self, **what):
        """Export, forget, restore, erase a string, purge, and import."""
        export = str(self.home.path / "export.jsonl")
        self.once("Export", "export", path=export)
        self.once("Forget", "forget", **what)
        self.once("Restore", "restore", **what)
        _require(self.once("Erase a string", "erase_text", text=_SECRET)["count"], "the string was not found")
        self.once("Purge", "forget", purge=True, **what)
        imported = self.once("Import", "import", path=export, namespace="copy")
        _require(imported["notes"] + imported["messages"], "nothing was imported")


def _costs(scenario, size):
    with closing(Home()) as home:
        scenario(run := _Run(home.start(model=False, **_SETTINGS)), size)
        return run.costs


def _notes(run, size):
    home = run.home

    def remember(numbers):
        for at in numbers:
            text = f"Order {at} showed that {run.sentence()} {_SECRET if at % 10 == 0 else 'It'} was seen again later."
            home.call("remember", text=text, project="shop", type="observation", tags=[f"area{at // 20}"])

    remember(range(_REPEATS, size))
    with run.counting("`remember`", _REPEATS):
        remember(range(_REPEATS))
    run.reads(project="shop")
    home.advance(days=45)
    use_for(home, 15)
    _require(len(run.once("GC", "gc")["notes"]) > size / 2, "GC left most notes")
    home.call("restore", project="shop")
    home.advance(days=15)
    use_for(home, 8)
    run.once("Upkeep that summarises them", "upkeep")
    _require(home.call("status")["counts"]["archived"] > size / 2, "most notes were not summarised")
    home.call("restore", project="shop")
    run.to_the_end(project="shop")


def _session(run, size):
    home = run.home
    session = Claude(home.path / "history" / "long.jsonl", "long", home.path / "shop", home.now - 200_000)
    for at in range(size // 2):
        session.user(f"{run.sentence(30)} {_SECRET * (at % 10 == 0)}").says(run.sentence(30))
    run.once("Ingest", "ingest", paths=[str(session.file)])
    run.reads(cwd=session.cwd)
    run.once("Upkeep", "upkeep")
    run.to_the_end(session="long")


def _folders(run, size):
    home = run.home
    for at in range(size):
        (folder := home.path / "src" / f"project{at}").mkdir(parents=True)
        Claude(home.path / "history" / f"{at}.jsonl", f"session {at}", folder, home.now - 7200).user(run.sentence())
    run.once("Ingest", "ingest", paths=[str(home.path / "history")])
    run.reads(cwd=str(home.path / "src" / "project0"))
    run.once("Upkeep", "upkeep")


def _namespaces(run, size):
    home = run.home
    with run.counting("Create them"):
        for at in range(size):
            home.call("remember", text=run.sentence(), namespace=f"user{at}")
    home.advance(days=1)  # so that none stays open in either run
    home.call("upkeep")
    for name, method in (("Upkeep", "upkeep"), ("`settle`", "settle")):
        with run.counting(name):
            home.call(method)


def _require(condition, fault):
    if not condition:
        raise RuntimeError(fault)
