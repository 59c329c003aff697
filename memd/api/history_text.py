"""Sessions and a file's changes as lines, which the tools and the command line each print in their own way."""

from datetime import tzinfo

from memd.api.history import Change, SessionList, SessionSummary, TurnSummary
from memd.core.text.formatting import day, minute, shorten


def session_facts(past: SessionSummary, zone: tzinfo | None = None) -> list[str]:
    return list(filter(None, (past.session, minute(past.ended, zone), past.project, past.agent, past.branch)))


def turn_heading(turn: TurnSummary, zone: tzinfo | None = None) -> str:
    return f"{turn.id} · {minute(turn.time, zone)}" + " · outdated" * (isinstance(turn, Change) and turn.outdated)


def no_sessions(found: SessionList, zone: tzinfo | None = None) -> str:
    """Why a list is empty."""
    if found.latest is not None:
        return f"No session matches. The latest of any project ended on {day(found.latest, zone)}."
    return "No more sessions." if found.total else "No sessions are recorded."


def change_lines(change: Change) -> list[str]:
    commit = f"{'Probably in commit' if change.inferred else 'Commit'} {change.commit[:8]}"
    lines = {
        "Before that": change.proposal,
        "User": change.request,
        "Agent": change.outcome,
        commit: shorten(change.subject, 120),
    }
    return [f"{label}: {text}" for label, text in lines.items() if text]
