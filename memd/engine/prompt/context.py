"""The session that a block is being written for."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from memd.api.conversation import ForAgent
from memd.config import AutoRecall
from memd.core.model import Note, Record
from memd.core.prompt.budget import Limit
from memd.core.prompt.quoting import argument
from memd.core.prompt.session import Depth, Handed, SessionState
from memd.engine.app import App
from memd.state.namespace import Namespace
from memd.state.projects import Project
from memd.state.validity import handed, is_current


@dataclass(frozen=True)
class PromptContext:
    memory: App
    settings: AutoRecall
    session: str
    state: SessionState
    here: Project | None
    now: float

    @property
    def space(self) -> Namespace:
        return self.memory.own

    def at_home(self, label: str) -> bool:
        """Global, or of this project."""
        return not label or self.memory.projects.belongs(label, self.here)

    def may_see(self, label: str) -> bool:
        return self.memory.projects.may_see(label, self.here)

    def notes(self, kind: str) -> list[Note]:
        """The current notes of a kind that hold here; this project's first, then the newest."""
        return notes_at_home(self.memory, self.space, kind, self.here)

    def handing(self, record: Record, depth: Depth, passage: int | None = None) -> tuple[Handed, ...]:
        return (handed(self.space, record, depth, self.now)._replace(passage=passage),)

    def command(self, name: str, *words: str) -> str:
        """A command line whose output counts as delivered to this session."""
        return command_line(name, *words, session=self.session)

    def limit(self, params: ForAgent) -> Limit:
        return Limit(min(self.settings.max_chars, params.max_chars or 1 << 30), params.max_bytes or 1 << 30)

    def too_late(self, params: ForAgent) -> bool:
        return params.timeout is not None and self.memory.clock() - self.now >= params.timeout


@contextmanager
def scene_for(memory: App, params: ForAgent) -> Iterator[PromptContext]:
    """With a draft of the session's state, which counts only once it is kept."""
    now = memory.clock()
    here = memory.projects.resolve(params.project, params.cwd, record=not params.dry_run)
    with memory.sessions.draft(params.session, now) as state:
        if here:
            _move(memory, state, here)
        elif not state.project:
            state.unrecorded = False
        state.unrecorded |= memory.own.is_purged(params.session)
        yield PromptContext(memory, memory.auto_recall, params.session, state, here, now)


def _move(memory: App, state: SessionState, here: Project) -> None:
    """What was said in an excluded or isolated project doesn't follow the session out of it."""
    unrecorded = not memory.projects.records(here)
    moved = here.label != state.project or unrecorded != state.unrecorded
    if moved and state.prompts and (state.unrecorded or memory.projects.isolated(state.project)):
        state.drop_text()
    state.project, state.unrecorded = here.label, unrecorded


def command_line(name: str, *words: str, session: str = "") -> str:
    options = ["--session", argument(session)] if session else []
    if any(word.startswith("-") for word in words):
        options.append("--")
    return f"`{' '.join(['memd', name, *options, *map(argument, words)])}`"


def notes_at_home(memory: App, space: Namespace, kind: str, here: Project | None) -> list[Note]:
    now = memory.clock()
    found = (note for note in space.notes_by_kind.get(kind, ()) if is_current(note, now) and not note.low_trust)
    at_home = (note for note in found if not note.project or memory.projects.belongs(note.project, here))
    return sorted(at_home, key=lambda note: (not note.project, -note.time))
