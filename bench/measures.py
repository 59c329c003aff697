"""The measures that docs/benchmarks.md defines, and a stopwatch."""

import time
from uuid import uuid4


def message_recall(hits, query, k):
    gold = set(query["messages"])
    return len(gold & {hit.get("message") for hit in hits[:k]}) / len(gold)


def session_hit(hits, query, k):
    sessions = list(dict.fromkeys(hit.get("session") for hit in hits))
    return not set(query["sessions"]).isdisjoint(sessions[:k])


def limit_for(query):
    """The number of hits to ask for.

    40 leaves hits to sort again by relevance, yet searches the same lanes as a limit of 10 does.
    """
    return 40 if "messages" in query else 50


def add_ranking(scores, suite, query, hits, variant=""):
    if "messages" in query:
        for k in (5, 10):
            scores.add(f"`{suite}` recall@{k}{variant}", query["fit"], message_recall(hits, query, k))
    else:
        for k in (1, 5):
            scores.add(f"`{suite}` hit@{k}{variant}", query["fit"], session_hit(hits, query, k))


def auto_recall(daemon, prompt, project, *, dry_run=False):
    """Run auto-recall in a fresh session, so that no cooldown or earlier delivery holds anything back."""
    return daemon.call("auto_recall", session=uuid4().hex, prompt=prompt, project=project, dry_run=dry_run)


def surfaced(answer):
    return answer["hits"] if answer["context"] else []


def add_auto_recall(scores, daemon, corpus, project):
    for query in corpus.queries:
        if "sessions" in query:
            hits = surfaced(auto_recall(daemon, query["query"], query.get("project", project)))
            scores.add(f"`{corpus.suite}` right", query["fit"], session_hit(hits, query, len(hits)))
    for prompt in corpus.unrelated:
        answer = auto_recall(daemon, prompt["query"], prompt.get("project", project))
        scores.add(f"false, {prompt['kind']}", prompt["fit"], bool(answer["context"]))


def cpu_seconds(pid):
    """The processor time that a process has used. Linux only."""
    return time.clock_gettime(~pid << 3 | 2)  # the id that clock_getcpuclockid gives; /proc counts in steps of 10 ms


def timed(function, *arguments, **options):
    """Seconds, and the result."""
    start = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start, result
