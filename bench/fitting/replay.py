"""Put each prompt of a history to an index of all that was said before it, and keep the evidence on the turns."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bench.fitting.library import Library
from bench.history_turns import seconds
from bench.suites import History
from memd.config import Lanes
from memd.core.model import Message
from memd.core.prompt.gate import analyse
from memd.core.prompt.turn_gate import Prompt
from memd.core.ranking.evidence import Array
from memd.core.ranking.query import parse_query
from memd.core.ranking.turn_evidence import Situation, TurnEvidence
from memd.index.candidates import gather
from memd.index.scope import Scope
from memd.index.search_index import SearchIndex


class TurnTrial(NamedTuple):
    """One prompt put to one store: the evidence, and which of the candidate turns would help."""

    family: str  # "history", or a suite's name
    store: str  # which history, or the size of the suite's store
    kind: str  # of prompt
    fitted: bool
    prompt: Prompt
    by_words: bool
    found: TurnEvidence | None
    gold: Array


def evidence_on(
    library: Library, index: SearchIndex, prompt: Prompt, session: str
) -> Iterator[tuple[bool, TurnEvidence | None]]:
    """With the model, and by words alone."""
    scope = Scope(prompt.now, lambda _: True, lambda _: True, situation=Situation(session))
    vector = library.vector(prompt.query) if library.embedder.can_read(prompt.query.gist) else None
    for by_words, its in (False, vector), (True, None):
        yield by_words, gather(index, prompt.query, its, scope, Lanes(), library.scale).turns


def as_prompt(text: str, place: int, now: float) -> Prompt:
    return Prompt(parse_query(text, now), analyse(text, ()), place, now)


def replayed(library: Library, history: History, said: list[Message]) -> Iterator[TurnTrial]:
    turns_of = _turns_by_prompt(history, said)
    index, waiting, places = library.index([]), sorted(said, key=lambda message: message.time)[::-1], Counter()
    for row in history.prompts:
        now, session, due = seconds(row["time"]), row["session"], []
        while waiting and waiting[-1].time < now:
            due.append(waiting.pop())
        library.add(index, due, only_turns=True)
        prompt = as_prompt(row["text"], places[session], now)
        wanted = [turn for n in row.get("gold", ()) for turn in turns_of[n]]
        for by_words, found in evidence_on(library, index, prompt, session):
            gold = np.isin(found.turn if found else [], wanted)
            yield TurnTrial("history", history.name, row["label"], True, prompt, by_words, found, gold)
        places[session] += 1


def _turns_by_prompt(history: History, said: list[Message]) -> dict[int, set[str]]:
    """A turn that no typed prompt began, such as a slash command's, counts for the prompt before it."""
    starts, turns = defaultdict(list), defaultdict(set)
    for row in history.prompts:
        starts[row["session"]].append((seconds(row["time"]), row["n"]))
    for message in (message for message in said if message.id == message.turn):
        if at := bisect.bisect_left(starts[message.session], (message.time + 0.002,)):
            turns[starts[message.session][at - 1][1]].add(message.id)
    return turns
