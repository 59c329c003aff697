"""Time the whole hook process, in turns with an interpreter that does nothing."""

import json
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from bench.measures import timed

_HOOK = [str(Path(sys.executable).with_name("memd-hook")), "claude-code"]
_NOTHING = [sys.executable, "-c", "pass"]
_PAUSE = 0.01  # seconds; the daemon's writes after an answer must not slow the baseline


class Runs(NamedTuple):
    """The times of the hook and of a bare interpreter, and how the hook's runs ended."""

    hook: list
    baseline: list
    outcomes: Counter


def run_on(daemon, project, prompts, sessions=None):
    """Each prompt opens a session of its own, unless `sessions` names one for each."""
    named = zip(prompts, sessions, strict=True) if sessions else ((prompt, uuid4().hex) for prompt in prompts)
    events = ({"hook_event_name": "UserPromptSubmit", "session_id": name, "prompt": prompt} for prompt, name in named)
    return run_events(daemon, project, events)


def run_events(daemon, project, events):
    cwd = daemon.folder / "home" / project  # the folder's name is the project's
    cwd.mkdir(exist_ok=True)
    options = {"env": daemon.environment | {"MEMD_HOOK_DEBUG": "1"}, "cwd": cwd, "capture_output": True, "check": True}
    runs = Runs([], [], Counter())
    for event in events:
        if not daemon.is_running():  # the hook would start another, which nobody would stop
            raise RuntimeError(f"the daemon died; see {daemon.folder / 'log'}")
        payload = json.dumps(event | {"cwd": str(cwd)}).encode()
        for command, seconds in ((_NOTHING, runs.baseline), (_HOOK, runs.hook)):
            time.sleep(_PAUSE)
            took, process = timed(subprocess.run, command, input=payload, **options)
            seconds.append(took)
        runs.outcomes[_outcome(process)] += 1
    return runs


def _outcome(process):
    """How a run ended. The hook exits 0 whatever happens, and a broken one is very fast."""
    if process.stdout and json.loads(process.stdout)["hookSpecificOutput"]["additionalContext"]:
        return "injected"
    said = process.stderr.decode().strip()
    if said.endswith(("the deadline passed", "nothing to add: late")):
        return "late"
    if "nothing to add" in said:
        return "silent"
    raise RuntimeError(f"the hook got no answer: {said}")
