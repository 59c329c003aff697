"""What memd knows of each live session."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memd.core.inference import context_of
from memd.core.model import Context
from memd.engine.projects import Project
from memd.engine.space import Space

if TYPE_CHECKING:
    from memd.engine.memory import Memory


class Sessions:
    def __init__(self, space: Space) -> None:
        self.last: dict[str, tuple[float, frozenset[str]]] = {}


def current_context(memory: Memory, session: str | None, here: Project | None, text: str) -> Context:
    ours = [seen for seen in memory.own.contexts if memory.projects.belongs(seen.project, here)]
    return ours[-1].context if ours else context_of(text)
