"""The question suites as prompts for turns: each at the start of a session, and again in the middle of one."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from bench.fitting.cases import Store
from bench.fitting.library import Library
from bench.fitting.replay import TurnTrial, as_prompt, evidence_on
from memd.core.index_keys import index_key
from memd.core.model import DAY, Message

MID_SESSION = ", mid-session"
_PLACES = (1, 2, 4, 8, 16)
_GAPS = (0.1 * DAY, DAY, 5 * DAY, 30 * DAY, 200 * DAY)  # since the last message


def asked_of(library: Library, stores: Iterable[Store]) -> Iterator[TurnTrial]:
    """A history has few plain questions in mid-session. Without these, the gate would learn never to answer one."""
    chooser = random.Random(0)
    for store in stores:
        said = [record for record in store.records if isinstance(record, Message)]
        index, latest = library.index(said, only_turns=True), max(message.time for message in said)
        session_of, turns_in = {index_key(message): message.session for message in said}, defaultdict(set)
        for message in said:
            turns_in[message.session].add(message.turn)
        for asked in store.prompts:
            sessions = {session_of[key] for key in asked.gold if key in session_of}
            wanted = [turn for session in sessions for turn in turns_in[session]]
            now, places = latest + chooser.choice(_GAPS), [("", "new", 0)]
            if len(others := sorted(turns_in.keys() - sessions)) > 1:
                places.append((MID_SESSION, chooser.choice(others), chooser.choice(_PLACES)))
            for where, session, place in places:
                prompt = as_prompt(asked.text, place, now)
                for by_words, found in evidence_on(library, index, prompt, session):
                    gold, size = np.isin(found.turn if found else [], wanted), store.size + where
                    yield TurnTrial(store.family, size, asked.kind, asked.fitted, prompt, by_words, found, gold)
