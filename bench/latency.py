"""What a prompt costs in the large stores: the hook and the socket."""

from itertools import cycle, islice
from statistics import median

from bench import hook, model, stores, suites
from bench.measures import auto_recall, timed
from bench.report import SPEED_COLUMNS, at_most, ms, p95, ratio_row, speed_row, table
from bench.stores import LARGE, PROJECT, SMALL
from memd.core.ranking.query import EMBEDDED_TOKENS

_RUNS = 200  # for each kind of prompt
_RECALLS = 30
_HOOK_TARGETS = {"short": (at_most(2.5), at_most(4)), "issue-length": (None, at_most(6))}


def measure(corpora, work):
    code = suites.code_corpus(corpora)
    with stores.filled(work, code.files, LARGE) as large, stores.filled(work, code.files, SMALL) as small:
        for daemon in (small, large):
            daemon.stop()
            daemon.start()
            daemon.settle()
        prompts = prompts_for(code, large)
        rows, remarks = [], []
        for kind, texts in prompts.items():
            hook.run_on(small, PROJECT, texts[:20])  # to warm the hook's files
            runs = hook.run_on(large, PROJECT, texts)
            rows += _hook_rows(kind, runs)
            remarks.append(_hook_remark(kind, runs))
        for kind, texts in prompts.items():
            rows += _socket_rows(kind, texts, small, large)
        rows += _recall_rows(large, prompts["short"][:_RECALLS])
        rows.append(speed_row("Resident memory with the reranker loaded", large.resident_megabytes(), "{:.0f} MB"))
        remarks.append(f"The stores hold {small.passages():,} and {large.passages():,} passages.")
    yield table(f"Latency at {LARGE:,} passages", SPEED_COLUMNS, rows, " ".join(remarks))


def prompts_for(code, daemon):
    """Related and unrelated ones in turn. An issue's title stands for a short related prompt."""
    issues = [query["query"] for query in code.queries]
    titles = [issue.strip().partition("\n")[0] for issue in issues]
    everyday = [prompt["query"] for prompt in code.unrelated if prompt["kind"] == "everyday"]
    foreign = [prompt["query"] for prompt in code.unrelated if prompt["kind"] != "everyday"]
    # "ok thanks" is answered without a search, which would flatter the figures.
    searched = [text for text in everyday if auto_recall(daemon, text, PROJECT, dry_run=True)["reason"] != "no_trigger"]
    return {"short": _in_turn(titles, searched), "issue-length": _in_turn(issues, foreign)}


def _in_turn(related, unrelated):
    pairs = zip(cycle(related), cycle(unrelated or related))
    return list(islice((text for pair in pairs for text in pair), _RUNS))


def _hook_rows(kind, runs):
    baseline, (usual, slow) = median(runs.baseline), _HOOK_TARGETS[kind]
    name = f"Hook, {kind} prompts, against the median `python -c pass`"
    return [
        ratio_row(f"{name}: median", median(runs.hook), baseline, usual),
        ratio_row(f"{name}: p95", p95(runs.hook), baseline, slow),
    ]


def _hook_remark(kind, runs):
    if not runs.outcomes["injected"] and not runs.outcomes["late"]:
        raise RuntimeError(f"the hook injected nothing for any {kind} prompt; is it in the store's project?")
    return (
        f"Of {len(runs.hook)} {kind} hook runs, {runs.outcomes['injected']} injected, {runs.outcomes['silent']} "
        f"had nothing to add and {runs.outcomes['late']} hit the deadline; "
        f"the p95 of `python -c pass` was {ms(p95(runs.baseline))}."
    )


def _socket_rows(kind, prompts, small, large):
    embedder = model.embedder()
    calls = [
        (lambda prompt: embedder.embed(prompt, EMBEDDED_TOKENS), []),
        (lambda prompt: auto_recall(small, prompt, PROJECT), []),
        (lambda prompt: auto_recall(large, prompt, PROJECT), []),
    ]
    for turn, prompt in enumerate(prompts):
        for call, seconds in calls[turn % 3 :] + calls[: turn % 3]:  # none always runs in another's wake
            seconds.append(timed(call, prompt)[0])
    embedding, in_small, in_large = (median(seconds) for _, seconds in calls)
    name = f"`auto_recall`, {kind} prompts, median"
    return [
        ratio_row(f"{name}, against embedding alone", in_large, embedding, at_most(3)),
        ratio_row(f"{name}, against {SMALL:,} passages", in_large, in_small, at_most(1.5)),
    ]


def _recall_rows(daemon, queries):
    daemon.call("recall", query=queries[0])  # loads the reranker
    reranked, plain = (
        median(timed(daemon.call, "recall", query=query, project=PROJECT, rerank=rerank)[0] for query in queries)
        for rerank in (True, False)
    )
    return [ratio_row("`recall` with the reranker, median, against without", reranked, plain, at_most(5))]
