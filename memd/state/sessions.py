"""The state of live sessions, in memory and kept across restarts."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import TYPE_CHECKING

from memd.core.prompt.session import SessionState
from memd.store import sessions

if TYPE_CHECKING:
    from memd.state.namespace import Namespace

_LOCKS = 32
_KEPT_IN_MEMORY = 200
_PROMPTS_HELD = 50
_SAID = ("topics", "subject", "first_request", "last_request", "last_reply", "last_outcome")


class Sessions:
    """The states of sessions. A change counts at once, and reaches the disk just after the reply."""

    def __init__(self, namespace: Namespace) -> None:
        self._namespace = namespace
        self._states: dict[str, SessionState] = {}
        self._held_prompts: dict[str, str] = {}  # not redacted, so they never reach the disk
        self._locks = [threading.RLock() for _ in range(_LOCKS)]

    def peek(self, session: str) -> SessionState | None:
        """The state as it is, which the caller must not change."""
        return self._states.get(session) or sessions.load(self._namespace.database, session)

    @contextmanager
    def draft(self, session: str, now: float) -> Iterator[SessionState]:
        """A copy to work on, while no one else does. Nothing changes unless it is given to `keep`."""
        with self._lock_of(session):
            known = self.peek(session)
            yield known.copy() if known else SessionState(started=now, active=now)

    def keep(self, session: str, state: SessionState) -> None:
        state = self._namespace.erased_texts.without_in(state, *_SAID)
        # In this order, so that `release` never drops a state whose write it has missed.
        self._namespace.defer(
            partial(sessions.save, session=session, state=state.without_text() if state.unrecorded else state)
        )
        self._states[session] = state

    def hold_prompt(self, session: str, prompt: str) -> None:
        self.take_prompt(session)
        for oldest in list(self._held_prompts)[: -_PROMPTS_HELD + 1]:
            self.take_prompt(oldest)
        self._held_prompts[session] = prompt

    def take_prompt(self, session: str) -> str:
        return self._held_prompts.pop(session, "")

    def latest(self, projects: list[str], count: int) -> dict[str, SessionState]:
        held = {session: state for session, state in list(self._states.items()) if state.project in projects}
        found = sessions.latest(self._namespace.database, projects, count) | held
        return {session: state for session, state in found.items() if not state.unrecorded}

    def drop_text(self) -> None:
        self._held_prompts.clear()
        for session in list(self._states):
            with self._lock_of(session):
                if state := self._states.get(session):
                    self._states[session] = state.without_text()

    def drop_text_of(self, session: str, now: float) -> None:
        with self.draft(session, now) as state:
            self.keep(session, state.without_text())

    def release(self, *, everything: bool = False) -> None:
        """Let the database alone hold the states, once there are many."""
        if everything or len(self._states) > _KEPT_IN_MEMORY:
            held = dict(self._states)
            self._namespace.flush()
            for session, state in held.items():
                with self._lock_of(session):
                    if self._states.get(session) is state:
                        del self._states[session]

    def _lock_of(self, session: str) -> AbstractContextManager[object]:
        return self._locks[hash(session) % _LOCKS]
