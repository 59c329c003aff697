"""Which typed prompt of a history a record belongs to, and whether facts hold a lesson's words."""

import bisect
import re
from collections import defaultdict
from datetime import datetime


def seconds(stamp):
    return datetime.fromisoformat(stamp).timestamp()


def prompt_finder(prompts):
    """A function from a session and a time to the prompt whose turn was running; to {} if none was."""
    by_session = defaultdict(list)
    for prompt in prompts:
        by_session[prompt["session"]].append(prompt)

    def prompt_at(session, time):
        at = bisect.bisect_left(by_session[session], time + 0.002, key=lambda prompt: seconds(prompt["time"]))
        return by_session[session][at - 1] if at else {}

    return prompt_at


def holds(texts, lesson):
    """Whether most of a lesson's pairs of letters are in the texts."""
    wanted = _pairs(lesson)
    return len(wanted & _pairs(" ".join(texts))) >= 0.7 * len(wanted)


def _pairs(text):
    letters = re.sub(r"\W+", "", text.lower())
    return {letters[at : at + 2] for at in range(len(letters) - 1)}
