"""The inputs of one prompt's context: session, project, settings and time.

Bundled so that every part sees the same values.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from memd.api.conversation import ForAgent
from memd.config import AutoRecall
from memd.core.model import Record
from memd.core.prompt.budget import Limit
from memd.core.prompt.quoting import argument
from memd.core.prompt.session import Depth, Handed, SessionState
from memd.core.ranking.turn_evidence import Situation
from memd.engine.request import Request
from memd.sources.workspace import branch_of
from memd.state.namespace import Namespace
from memd.state.projects import Project, Projects
from memd.state.viewer import Viewer


@dataclass(frozen=True)
class PromptContext:
    """A request from a hook, with a draft of its session's state."""

    request: Request
    settings: AutoRecall
    session: str
    state: SessionState

    @property
    def namespace(self) -> Namespace:
        return self.request.namespace

    @property
    def viewer(self) -> Viewer:
        return self.request.viewer

    @property
    def now(self) -> float:
        return self.request.now

    def handing(self, record: Record, depth: Depth, passage: int | None = None) -> tuple[Handed, ...]:
        return (self.request.handed(record, depth)._replace(passage=passage),)

    def command(self, name: str, *words: str) -> str:
        """A command line whose output counts as delivered to this session."""
        return command_line(name, *words, session=self.session)

    def situation(self) -> Situation:
        tree = self.viewer.here.root if self.viewer.here else ""
        known = self.request.app.working_trees.of(tree, self.now)
        return Situation(self.session, self.state.compacted, branch_of(tree), known.changed if known else ())

    def is_sure(self, relevance: float) -> bool:
        """Whether a match is at least halfway from the threshold to certain."""
        return relevance >= (1 + self.settings.relevance_threshold) / 2

    def limit(self, params: ForAgent) -> Limit:
        return Limit(min(self.settings.max_chars, params.max_chars or 1 << 30), params.max_bytes or 1 << 30)

    def too_late(self, params: ForAgent) -> bool:
        return params.timeout is not None and self.request.app.clock() - self.now >= params.timeout


@contextmanager
def prompt_context(request: Request, session: str) -> Iterator[PromptContext]:
    """Open a session's context. Changes to its state count only once it is kept."""
    with request.namespace.sessions.draft(session, request.now) as state:
        if here := request.viewer.here:
            _move(request.app.projects, state, here)
        elif not state.project:
            state.unrecorded = False
        state.unrecorded |= request.namespace.is_purged(session)
        yield PromptContext(request, request.app.auto_recall, session, state)


def _move(projects: Projects, state: SessionState, here: Project) -> None:
    """Put a session in a project. Its words don't follow it out of an excluded one, or across isolation."""
    unrecorded = not projects.records(here)
    moved = not projects.belongs(state.project, here) or unrecorded != state.unrecorded
    if moved and state.prompts and (state.unrecorded or projects.isolated(state.project) or projects.confines(here)):
        state.drop_text()
    state.project, state.unrecorded = here.label, unrecorded


def command_line(name: str, *words: str, session: str = "") -> str:
    options = ["--session", argument(session)] if session else []
    if any(word.startswith("-") for word in words):
        options.append("--")
    return f"`{' '.join(['memd', name, *options, *map(argument, words)])}`"
