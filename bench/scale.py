"""How time, memory and disk grow with the store."""

from itertools import pairwise
from statistics import median

from bench import generated, hook, stores, suites
from bench.daemon import Daemon
from bench.generated import HUGE
from bench.latency import prompts_for
from bench.measures import timed
from bench.report import SPEED_COLUMNS, TIMES, at_most, ms, p95, ratio_row, speed_row, table
from bench.stores import LARGE, PROJECT, SMALL

_RESTARTS = 5
_MEGABYTES = "{:,.0f} MB"
_MEMORY, _RESTART = "Resident memory, restarted, after the hook runs", "Restart to the first recall"
_MOST_MEMORY = {LARGE: at_most(250), HUGE: at_most(1000)}


def measure(corpora, work):
    code = suites.code_corpus(corpora)
    figures, rows, late = {}, [], []
    for size in (SMALL, LARGE, HUGE):
        store = generated.huge_store(work, code.files) if size == HUGE else stores.filled(work, code.files, size)
        with store as daemon, Daemon(work / "empty", cold=True) as empty:
            ingested = stores.ingested_megabytes.get(size) or daemon.resident_megabytes()
            restarts = [(restart(daemon), restart(empty)) for _ in range(_RESTARTS)]
            own, bare = map(median, zip(*restarts, strict=True))
            runs = hook.run_on(daemon, PROJECT, prompts_for(code, daemon)["short"])
            late.append(f"{runs.outcomes['late']} of {len(runs.hook)}")
            figures[size] = {
                "Hook, short prompts: median": (median(runs.hook), ms),
                "Hook, short prompts: p95": (p95(runs.hook), ms),
                _RESTART: (own, ms),
                "Resident memory, after ingest and settle": (ingested, _MEGABYTES.format),
                _MEMORY: (daemon.resident_megabytes(), _MEGABYTES.format),
                "Disk: `memd.db`": (_megabytes(daemon.cache.parent.glob("memd.db*")), _MEGABYTES.format),
                "Disk: caches": (_megabytes(daemon.cache.rglob("*")), _MEGABYTES.format),
            }
        if size == LARGE:
            rows.append(ratio_row(f"{_RESTART} at {size:,}, against an empty store", own, bare, at_most(2)))
        if target := _MOST_MEMORY.get(size):
            rows.append(speed_row(f"Resident memory at {size:,}", figures[size][_MEMORY][0], _MEGABYTES, "", target))
    by_measure = {name: [figures[size][name] for size in figures] for name in figures[SMALL]}
    growth = {name: max(b / a for (a, _), (b, _) in pairwise(found)) for name, found in by_measure.items()}
    sized = [[name, *(form(x) for x, form in found), TIMES.format(growth[name])] for name, found in by_measure.items()]
    columns = ["Passages", *(f"{size:,}" for size in figures), "Most growth in one step"]
    yield table("By the size of the store", columns, sized, f"Hook runs that hit the deadline: {', '.join(late)}.")
    usual, on_disk = by_measure["Hook, short prompts: median"], figures[LARGE]["Disk: caches"][0]
    rows.append(ratio_row(f"Short prompts at {HUGE:,}, against {SMALL:,}", usual[-1][0], usual[0][0], at_most(1.2)))
    rows.append(speed_row(f"Caches on disk at {LARGE:,}", on_disk, _MEGABYTES, "", at_most(120)))
    steepest = max((name for name in growth if not name.startswith("Disk")), key=growth.get)
    rows.append(speed_row("Growth of time or memory for 10× the data", growth[steepest], TIMES, steepest, at_most(12)))
    yield table("Scale against its targets", SPEED_COLUMNS, rows)


def restart(daemon):
    """Seconds from starting the process to the first recall's answer."""
    daemon.stop()
    starting, _ = timed(daemon.start)
    answering, answer = timed(daemon.call, "recall", query="how is the cache cleared?", rerank=False)
    if answer["mode"] != "hybrid":  # an answer by words alone would flatter the figure
        answering += timed(daemon.settle)[0]
    daemon.settle()
    return starting + answering


def _megabytes(paths):
    return sum(path.stat().st_size for path in paths if path.is_file()) / 1e6
