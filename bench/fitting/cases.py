"""Which prompt is put to which store, what should come up, and whether the fit may see it."""

import json
import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bench.fitting.records import as_message, as_note, filler
from bench.suites import note_languages
from memd.core.index_keys import index_key
from memd.core.model import Message, Record

Row = dict[str, Any]
NOTES = Path(__file__).parents[1] / "notes"
_FITTED_CHATS = ("26", "41", "43")
_FILLER, _FILLER_NOTES = 16_000, 10_000  # at most; Python 3.11 has about 13,000 such paragraphs
_SMALL = 3  # sessions


class Prompt(NamedTuple):
    """A prompt to try, with the records that should come up."""

    kind: str
    fitted: bool
    text: str
    gold: frozenset[int] = frozenset()  # index keys; none if nothing should come up


class Store(NamedTuple):
    """A set of records, and the prompts that are put to it."""

    family: str
    size: str
    records: Sequence[Record]
    prompts: list[Prompt]


def chat_stores(suites: Path, ingested: Callable[[Path], list[Message]]) -> Iterator[Store]:
    for corpus in sorted((suites / "chat").iterdir()):
        said, fitted = ingested(corpus), corpus.name in _FITTED_CHATS
        keys = {message.source_id: index_key(message) for message in said}
        prompts = [
            Prompt("related", fitted, row["query"], frozenset(keys.get(name, 0) for name in row["messages"]))
            for row in _rows(corpus / "queries.jsonl")
        ]
        yield Store("chat", "", said, prompts + [prompt._replace(fitted=fitted) for prompt in _generic()[::4]])


def session_stores(suites: Path, ingested: Callable[[Path], list[Message]], *, large: bool) -> Iterator[Store]:
    corpora = {name: ingested(suites / name / "all") for name in ("code", "facts")}
    related = {name: _related(suites / name / "all", said) for name, said in corpora.items()}
    chooser = random.Random(0)
    for name, other in ("code", "facts"), ("facts", "code"):
        said = corpora[name]
        rows = _rows(suites / name / "all" / "unrelated.jsonl")
        unrelated = _generic()
        for kind in "everyday", "other-project":
            unrelated += _halved(kind, [row for row in rows if row["kind"] == kind])
        foreign = [prompt._replace(kind="foreign", gold=frozenset()) for prompt in related[other]]
        yield Store(name, "", said, related[name] + unrelated + foreign)
        if large:
            yield Store(name, "large", [*said, *filler(_FILLER)], related[name] + unrelated)
        sessions = sorted({message.session for message in said})
        for prompt in related[name]:
            chosen = {message.session for message in said if index_key(message) in prompt.gold}
            chosen.update(chooser.sample(sessions, _SMALL - 1))
            few = [message for message in said if message.session in chosen]
            yield Store(name, "small", few, [prompt, *chooser.sample(unrelated, 8)])


def note_stores(*, large: bool) -> Iterator[Store]:
    """The notes as notes, and again as things said once, each in a session of its own."""
    projects = [_rows(file) for file in sorted(NOTES.glob("*.jsonl")) if file.stem != "unrelated"]
    fitted = {row["id"]: at % 2 == 0 for at, rows in enumerate(projects) for row in rows}
    everything, generic, chooser = [row for rows in projects for row in rows], _generic(), random.Random(0)

    def store(family: str, size: str, rows: list[Row], absent: list[Row], unrelated: list[Prompt]) -> Store:
        records = [(as_note if family == "notes" else as_message)(row["id"], row["text"]) for row in rows]
        prompts = list(unrelated)
        for row, record in zip(rows, records, strict=True):
            gold = frozenset([index_key(record)])
            prompts += [Prompt("related", fitted[row["id"]], text, gold) for text in row["related"]]
            if family == "notes":
                prompts += [Prompt("same words", fitted[row["id"]], text, gold) for text in row["same_words"]]
            if len(rows) < len(everything):  # a near miss is labelled for its own project only
                prompts += [Prompt("near miss", fitted[row["id"]], text) for text in row["near_miss"]]
        prompts += [Prompt("same project", fitted[row["id"]], text) for row in absent for text in row["related"]]
        return Store(family, size, records, prompts)

    for family in "notes", "said once":
        for rows in projects:
            for size in 1, 3, len(rows):
                for at in range(0, len(rows), size):
                    held, rest = rows[at : at + size], rows[:at] + rows[at + size :]
                    absent = chooser.sample(rest, min(size, len(rest)))
                    yield store(family, str(size), held, absent, chooser.sample(generic, 5 * size))
        yield store(family, str(len(everything)), everything, [], generic)
    if large:
        whole = store("notes", "large", everything, [], generic)
        others = [as_note(message.id, message.text) for message in filler(_FILLER_NOTES)]
        yield whole._replace(records=[*whole.records, *others])


def language_stores() -> Iterator[Store]:
    for language, rows, unrelated, fitted in note_languages():
        records = [as_note(f"{language}-{at}", row["text"]) for at, row in enumerate(rows)]
        prompts = [Prompt("generic", fitted, text) for text in unrelated]
        for row, record in zip(rows, records, strict=True):
            for kind, field in ("related", "other_words"), ("same words", "same_words"):
                prompts += [Prompt(kind, fitted, text, frozenset([index_key(record)])) for text in row[field]]
        yield Store("notes", "foreign", records, prompts)


def _related(corpus: Path, said: list[Message]) -> list[Prompt]:
    rows = _rows(corpus / "queries.jsonl")
    return [
        prompt._replace(gold=frozenset(index_key(message) for message in said if message.session in row["sessions"]))
        for prompt, row in zip(_halved("related", rows), rows, strict=True)
    ]


def _generic() -> list[Prompt]:
    return _halved("generic", _rows(NOTES / "unrelated.jsonl"))


def _halved(kind: str, rows: list[Row]) -> list[Prompt]:
    return [Prompt(kind, at % 2 == 0, row["query"]) for at, row in enumerate(rows)]


def _rows(file: Path) -> list[Row]:
    return [json.loads(line) for line in file.read_text().split("\n") if line]
