"""The state of live sessions, and the log of their last prompts."""

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from memd.core.prompt.session import SessionState
from memd.store.database import AMONG, Database, Transaction, as_json

PROMPTS_KEPT = 500


class Verdict(Struct, frozen=True):
    """What became of one candidate for a prompt."""

    id: str
    relevance: float
    outcome: str


class PromptEntry(Struct, frozen=True, kw_only=True):
    """One prompt in the log that `why` reads: what was searched for, and the verdicts."""

    session: str
    project: str
    time: float
    prompt: str  # its start, cleaned
    subject: tuple[str, ...]
    topics: tuple[str, ...]
    entities: tuple[str, ...]
    trigger: str
    reason: str
    chars: int
    verdicts: tuple[Verdict, ...]
    gate: str = ""
    block: str = ""
    quoted: tuple[str, ...] = ()  # the ids of the records in the block
    number: int = 0  # its row's, once it is read back


def load(database: Database, session: str) -> SessionState | None:
    rows = database.read("SELECT state FROM sessions WHERE id = ?", session)
    return _state(rows[0][0]) if rows else None


def latest(database: Database, projects: list[str], count: int) -> dict[str, SessionState]:
    rows = database.read(
        f"SELECT id, state FROM sessions WHERE project {AMONG} ORDER BY active DESC LIMIT ?",
        *(as_json(projects), count),
    )
    return {session: _state(state) for session, state in rows}


def with_unsaved_context(database: Database, idle_since: float) -> list[str]:
    rows = database.read("SELECT id FROM sessions WHERE unsaved AND active < ? ORDER BY active", idle_since)
    return [session for (session,) in rows]


def save(write: Transaction, session: str, state: SessionState) -> None:
    unsaved = bool(state.prompts) and state.context_saved != state.active
    write.execute(
        "REPLACE INTO sessions VALUES (?, ?, ?, ?, ?)", (session, state.project, state.active, unsaved, as_json(state))
    )


def delete_before(write: Transaction, time: float) -> None:
    write.execute("DELETE FROM sessions WHERE active < ?", (time,))


def drop_all_text(write: Transaction) -> None:
    write.execute("DELETE FROM prompts")
    for session, state in write.execute("SELECT id, state FROM sessions").fetchall():
        save(write, session, _state(state).without_text())


def log_prompt(write: Transaction, entry: PromptEntry) -> None:
    number = write.execute("INSERT INTO prompts (entry) VALUES (?)", (as_json(entry),)).lastrowid or 0
    write.execute("DELETE FROM prompts WHERE number <= ?", (number - PROMPTS_KEPT,))


def prompts(database: Database) -> list[PromptEntry]:
    """The logged prompts, newest first."""
    rows = database.scan("SELECT number, entry FROM prompts ORDER BY number DESC")
    return [replace(msgspec.json.decode(entry, type=PromptEntry), number=number) for number, entry in rows]


def _state(encoded: str) -> SessionState:
    return msgspec.json.decode(encoded, type=SessionState)
