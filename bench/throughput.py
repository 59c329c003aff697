"""How fast new text becomes searchable: by its words, and then by its meaning."""

import json
import time
from statistics import median

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from bench import filler, model, suites
from bench.baselines import passages_of
from bench.daemon import Daemon
from bench.measures import timed
from bench.report import SPEED_COLUMNS, at_least, at_most, ratio_row, speed_row, table

_ROUNDS = 7
_LONG, _SHORT = 400, 500  # passages to embed; together enough for a graph to be built
_TOKENS = 256  # as the daemon cuts a passage


def measure(corpora, work):
    code = suites.code_corpus(corpora)
    yield table("Indexing", SPEED_COLUMNS, [_words_row(code, work), _embedding_row(code, work)])


def _words_row(code, work):
    lines = [line for file in code.files for line in file.read_bytes().splitlines() if line.strip()]
    ingesting, parsing = [], []
    for _ in range(_ROUNDS):
        parsing.append(timed(_parse, lines)[0])
        with Daemon(work / "cold", cold=True) as daemon:
            daemon.settle()  # so that loading the model isn't counted
            ingesting.append(timed(daemon.ingest, code.files, code.project)[0])
            if not daemon.call("recall", query=code.queries[0]["query"], rerank=False)["hits"]:
                raise RuntimeError("`ingest` returned before its messages were searchable")
    name = "`code` searchable by words, against `json.loads` on its lines"
    return ratio_row(name, median(ingesting), median(parsing), at_most(5))


def _parse(lines):
    for line in lines:
        json.loads(line)


def _embedding_row(code, work):
    with Daemon(work / "cold", cold=True) as daemon:
        files = daemon.ingest_up_to(_LONG, code.files, code.project) + filler.session_files(work / "filler", _SHORT)
    in_daemon, bare = [], {True: [], False: []}
    for _ in range(_ROUNDS):
        with Daemon(work / "cold", cold=True) as daemon:
            daemon.settle()
            start = time.perf_counter()
            daemon.ingest(files, code.project)
            daemon.settle()
            in_daemon.append(time.perf_counter() - start)
            texts = {text for record in daemon.messages() for text in passages_of(record)}
            texts |= {fact["text"] for fact in daemon.call("list", kind="fact", limit=10_000)["records"]}
        if (embedded := len(model.saved_vectors(daemon))) != len(texts):
            raise RuntimeError(f"the daemon embedded {embedded} texts, but the bare model would get {len(texts)}")
        for spinning, seconds in bare.items():  # spinning threads win on a quiet machine, and lose on a busy one
            seconds.append(_bare_seconds(texts, spinning))
    ours, theirs = len(texts) / median(in_daemon), len(texts) / min(map(median, bare.values()))
    name = f"Background embedding, against the bare model on {model.THREADS} threads"
    source = f"{ours:.0f} against {theirs:.0f} passages a second, on {len(texts):,}"
    return speed_row(name, ours / theirs, "{:.2f}", source, at_least(0.85))


def _bare_seconds(texts, spinning):
    """Only the runtime's own work: the texts are tokenised beforehand."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = model.THREADS
    options.add_session_config_entry("session.intra_op.allow_spinning", str(int(spinning)))
    session = onnxruntime.InferenceSession(str(model.files().graph), options, ["CPUExecutionProvider"])
    tokenizer = Tokenizer.from_file(model.files().tokenizer).compile()
    feeds = []
    for text in texts:
        tokens = tokenizer.encode(text, padding=None, truncation=Truncation(_TOKENS))
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        feeds.append({wanted.name: np.array([given[wanted.name]], np.int64) for wanted in session.get_inputs()})
    session.run(None, feeds[0])
    return sum(timed(session.run, None, feed)[0] for feed in feeds)
