"""What setup shows at its end: the history that memd found, and the briefing that the next session will get."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from memd.agents import AGENTS
from memd.cli.output import Answer, say
from memd.cli.progress import settle_with_progress
from memd.core.text.formatting import counted
from memd_client import Client, DaemonUnavailable

_PATIENCE = 15  # seconds to wait for lessons, which need the model
_PAGE = 1000


def show_what_was_found() -> None:
    say("\nReading the history…", dim=True)
    with Client() as client:
        _briefing(client)  # asking from this folder puts its sessions first
        settle_with_progress(embedded=False)
        if not (sessions := list(_sessions(client))):
            say("There are no sessions yet. memd records them from now on.")
            return
        settled = _settles_soon()
        projects = {session["project"] for session in sessions if session.get("project")}
        lessons = client.call("lessons", limit=1)["total"]
        history = f"{counted(len(sessions), 'session')} in {counted(len(projects), 'project')}"
        say(f"Found {history}, and {counted(lessons, 'lesson')}{'' if settled else ' so far'}.", bold=True)
        for name, count in Counter(session.get("agent", "") for session in sessions).most_common():
            say(
                f"{AGENTS[name].title if name in AGENTS else name or 'Session files'}: {counted(count, 'session')}",
                indent=2,
            )
        if not settled:
            say("Words find all of it now. memd goes on indexing its meaning; `memd settle` shows how far it is.")
        if briefing := _briefing(client):
            say("\nThe next session in this folder starts with this:", bold=True)
            say(briefing, indent=2)


def _briefing(client: Client) -> str:
    return str(client.call("session_start", session="next", cwd=os.getcwd(), dry_run=True)["context"] or "")


def _sessions(client: Client) -> Iterator[Answer]:
    offset = 0
    while page := client.call("sessions", limit=_PAGE, offset=offset)["sessions"]:
        yield from page
        offset += _PAGE


def _settles_soon() -> bool:
    with suppress(DaemonUnavailable):
        settle_with_progress(timeout=_PATIENCE)
        return True
    return False
