"""How many extracted facts were really stated and are worth keeping, and how many plain statements are found.

Sessions are halved by a hash of their file's name. The first rules were written with only the fit half in view;
they were widened after both halves had been read, so the other half is no longer a blind test.
The labels hold a digest of each fact's text and a verdict, so no suite text is stored.
"""

import argparse
import json
import time
from pathlib import Path
from statistics import fmean, median

from msgspec.structs import replace

from bench import model, report, suites
from memd.agents import TRANSCRIPT_FORMATS
from memd.core.facts.entities import entities_in
from memd.core.facts.statements import statements_in
from memd.core.model import Message, digest
from memd.index.transformer import Embedder
from memd.sources.transcripts.position import Position
from memd.sources.transcripts.tail import read_new

_LABELS = Path(__file__).with_name("fact_labels.json")
_PHRASINGS = Path(__file__).with_name("fact_phrasings.txt")
_WITH_MODEL, _RULES_ALONE = "with the model", "rules alone"


def measure(corpora, _work=None):
    said, embed = list(_messages(corpora)), Embedder(model.files(), 1).embed
    yield from _precision(_extractions(said, embed))
    yield _phrasings(embed)
    yield _speed([message for _, _, message in said])


def _messages(corpora):
    """Each message's suite, whether it is in the fit half, and the message as memd would store it."""
    for corpus in corpora:
        for file in corpus.files:
            fit = int(digest(corpus.suite, corpus.name, file.name), 16) % 2 == 0
            for batch in read_new(file, Position(), TRANSCRIPT_FORMATS):
                yield from ((corpus.suite, fit, message) for message in batch.recorded.messages.values())


def _message(text, role="user"):
    return Message("", "", "", role, "", "", "", 0.0, text)


def _extractions(said, embed):
    """For each way of extracting, its distinct facts, each with its suite and half."""

    def facts(messages, embed):
        return {fact.text: (suite, fit) for suite, fit, message in messages for fact in statements_in(message, embed)}

    replies = [(suite, fit, replace(one, role="user")) for suite, fit, one in said if one.role == "assistant"]
    return {
        _WITH_MODEL: facts(said, embed),
        _RULES_ALONE: facts(said, None),
        "assistants, if read like users": facts(replies, embed),
    }


def _verdicts():
    return json.loads(_LABELS.read_text())["verdicts"]


def _precision(extractions):
    verdicts, scores, counts = _verdicts(), report.Scores(), []
    names = sorted({suite for facts in extractions.values() for suite, _ in facts.values()} | {"chat", "code", "facts"})
    for way, facts in extractions.items():
        labelled = {text: place for text, place in facts.items() if digest(text) in verdicts}
        for text, (suite, fit) in labelled.items():
            scores.add(way, fit, verdicts[digest(text)])
            if way == _WITH_MODEL:
                scores.add(f"{way}, `{suite}`", fit, verdicts[digest(text)])
        per_suite = [sum(suite == name for suite, _ in facts.values()) for name in names]
        counts.append([way, *map(str, per_suite), str(len(facts) - len(labelled))])
    table = scores.table("Precision of facts (model-labelled)", {_WITH_MODEL: report.at_least(0.85)})
    yield table.replace("| Fit part | Held out |", "| First half | Second half |")
    columns = ["Extraction", *(f"`{name}`" for name in names), "Unlabelled"]
    yield report.table("Distinct facts", columns, counts, "Unlabelled facts are left out of the precision.")


def _phrasings(embed):
    groups = {}
    for line in _PHRASINGS.read_text().splitlines()[1:]:
        if line.startswith("[") and line.endswith("]"):
            sentences = groups[tuple(line[1:-1].split())] = []
        else:
            sentences.append(line.replace("\\n", "\n"))
    scores = report.Scores()
    for way, its_embed in ((_WITH_MODEL, embed), (_RULES_ALONE, None)):
        for (part, wanted), sentences in groups.items():
            for sentence in sentences:
                types, fit = [fact.type for fact in statements_in(_message(sentence), its_embed)], part == "fit"
                if wanted == "none":
                    scores.add(f"false, {way}", fit, bool(types))
                else:
                    scores.add(f"found, {way}", fit, bool(types))
                    scores.add(f"found with its type, {way}", fit, types == [wanted])
    return scores.table("Plain statements, and sentences that only resemble one")


def _speed(messages):
    seconds = []
    for message in messages:
        start = time.thread_time()
        statements_in(message), entities_in(message.text)
        seconds.append(time.thread_time() - start)
    figures = {"median": median(seconds), "mean": fmean(seconds), "p95": report.p95(seconds)}
    source = f"{len(seconds):,} messages"
    rows = [report.speed_row(name, value * 1000, "{:.3f} ms", source) for name, value in figures.items()]
    return report.table("Processor time of the rules for one message", report.SPEED_COLUMNS, rows)


def _print_unlabelled(corpora):
    """In the order of their digests, which hides the half and the way of extracting."""
    extractions = _extractions(list(_messages(corpora)), Embedder(model.files(), 1).embed)
    texts = {digest(text): text for facts in extractions.values() for text in facts}
    for key in sorted(texts.keys() - _verdicts().keys()):
        print(key, json.dumps(texts[key], ensure_ascii=False))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m bench.fact_precision", description=__doc__)
    parser.add_argument("suites", type=Path, help="the folder that holds the suites")
    parser.add_argument("--unlabelled", action="store_true", help="print the facts that have no verdict yet")
    arguments = parser.parse_args()
    loaded = suites.load(arguments.suites.resolve())
    if arguments.unlabelled:
        _print_unlabelled(loaded)
    else:
        print(*measure(loaded), sep="\n\n")
