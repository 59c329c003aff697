"""Ranking and auto-recall on the suites, each corpus in a daemon of its own."""

import json
import time
from collections import defaultdict
from datetime import UTC, datetime
from functools import partial
from statistics import median

from bench import model
from bench.baselines import ExactVectors, PlainFts
from bench.daemon import WORDS_ONLY, Daemon
from bench.measures import add_auto_recall, add_ranking, limit_for, message_recall, timed
from bench.report import Scores, at_least, at_most, ms, table
from bench.suites import read_lines

_COST = "cost of the five other factors in recall@10"
_COST_TODAY = f"{_COST}, ending today, `rerank=false`"
_NO_RERANK = ", `rerank=false`"
_SYSTEMS = ("memd", "FTS5", "Exact vectors")
TARGETS = {
    "`chat` recall@5": at_least(0.73),
    "`chat` recall@10": at_least(0.80),
    "`code` hit@1": at_least(0.81),
    "`code` hit@5": at_least(0.91),
    "`facts` hit@1": at_least(0.89),
    "`code` right": at_least(0.80),
    "`facts` right": at_least(0.88),
    "false, everyday": at_most(0.02),
    "false, other-project": at_most(0.05),
    f"`chat` {_COST}": at_most(0.01),
    f"`chat` {_COST_TODAY}": at_most(0.01),
}


def with_defaults(corpora, work):
    scores = {system: Scores() for system in _SYSTEMS}
    seconds = defaultdict(lambda: defaultdict(list))
    for corpus in corpora:
        with Daemon(work / "defaults" / corpus.suite / corpus.name) as daemon:
            corpus.ingest(daemon)
            for system, search in _searches(daemon, corpus).items():
                for query in corpus.queries:
                    took, hits = timed(search, query)
                    seconds[corpus.suite][system].append(took)
                    add_ranking(scores[system], corpus.suite, query, hits)
                    if system == "memd":
                        _add_cost(scores[system], _COST, corpus, query, hits)
            for query in _about_messages(corpus):
                took, hits = timed(_recall, daemon, corpus, query, rerank=False)
                seconds[corpus.suite + _NO_RERANK]["memd"].append(took)
                add_ranking(scores["memd"], corpus.suite, query, hits, _NO_RERANK)
            add_auto_recall(scores["memd"], daemon, corpus, corpus.project)  # last, because it reinforces
        if _about_messages(corpus):
            with Daemon(work / "today" / corpus.suite / corpus.name) as daemon:
                corpus.ingest(daemon, _ending_today(corpus.files, daemon.folder / "sessions"))
                for query in _about_messages(corpus):
                    _add_cost(scores["memd"], _COST_TODAY, corpus, query, _recall(daemon, corpus, query, rerank=False))
    yield scores["memd"].table("Quality, with shipped defaults", TARGETS)
    yield _comparison(scores, seconds)


def words_only(corpora, work):
    scores = Scores()
    for corpus in corpora:
        with Daemon(work / "words" / corpus.suite / corpus.name, **WORDS_ONLY) as daemon:
            corpus.ingest(daemon)
            for query in corpus.queries:
                hits = _recall(daemon, corpus, query)
                add_ranking(scores, corpus.suite, query, hits)
                _add_cost(scores, _COST, corpus, query, hits)
            add_auto_recall(scores, daemon, corpus, corpus.project)
    yield scores.table("Quality on words only, without either model")


def _recall(daemon, corpus, query, **options):
    options = {"limit": limit_for(query), "project": query.get("project", corpus.project), **options}
    return daemon.call("recall", query=query["query"], **options)["hits"]


def _searches(daemon, corpus):
    records = daemon.messages()
    words, vectors = PlainFts(records), ExactVectors(records, model.saved_vectors(daemon))
    searches = (
        partial(_recall, daemon, corpus),
        lambda query: words.search(query["query"], limit_for(query)),
        lambda query: vectors.search(query["query"], limit_for(query)),
    )
    return dict(zip(_SYSTEMS, searches, strict=True))


def _about_messages(corpus):
    return [query for query in corpus.queries if "messages" in query]


def _add_cost(scores, measure, corpus, query, hits):
    if "messages" in query:
        by_relevance = sorted(hits, key=lambda hit: -hit["relevance"])
        cost = message_recall(by_relevance, query, 10) - message_recall(hits, query, 10)
        scores.add(f"`{corpus.suite}` {measure}", query["fit"], cost)


def _ending_today(files, folder):
    """Copies with their times moved up. In a corpus that is years old, strength and recency hardly differ."""
    sessions = [read_lines(file) for file in files]
    dated = [(line, datetime.fromisoformat(line["time"])) for lines in sessions for line in lines if "time" in line]
    shift = time.time() - max((said.timestamp() for _, said in dated), default=0)
    for line, said in dated:
        line["time"] = datetime.fromtimestamp(said.timestamp() + shift, UTC).isoformat()
    folder.mkdir()
    for at, lines in enumerate(sessions):
        (folder / f"{at}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return [folder]


def _comparison(scores, seconds):
    rows = [
        [measure, *(f"{scores[system].mean(measure):.3f}" for system in _SYSTEMS)]
        for measure in scores["FTS5"].measures()
    ]
    for name, taken in seconds.items():
        suite, comma, variant = name.partition(",")
        medians = (ms(median(taken[system])) if taken[system] else "" for system in _SYSTEMS)
        rows.append([f"`{suite}` median latency{comma}{variant}", *medians])
    remark = "memd answers through its socket; the baselines run inside the benchmark's process."
    return table("Beside the baselines, on all queries", ["Measure", *_SYSTEMS], rows, remark)
