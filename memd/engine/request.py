"""What a use case is given, besides its parameters."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from memd.config import Settings
from memd.core.model import Record
from memd.core.prompt.session import Depth, Handed, version_of
from memd.core.ranking.query import Query, parse_query
from memd.core.text.formatting import day
from memd.engine.app import App
from memd.state.namespace import Namespace
from memd.state.projects import Project
from memd.state.usage import UsageTracker
from memd.state.viewer import Viewer
from memd.store.database import Database


@dataclass(frozen=True)
class Request:
    """One call or background job: its time, its namespace, and what it may see there.

    Whoever makes it holds the lease on the namespace.
    """

    app: App
    namespace: Namespace
    viewer: Viewer
    session: str | None = None

    @classmethod
    def unrestricted(cls, app: App, namespace: Namespace) -> "Request":
        """A request that sees every record, for the user's own commands and for upkeep."""
        return cls(app, namespace, Viewer(namespace, app.projects, app.clock(), app.zone))

    @property
    def now(self) -> float:
        return self.viewer.now

    @property
    def paused(self) -> bool:
        return self.app.pauses.in_force(self.now) is not None

    @property
    def settings(self) -> Settings:
        return self.app.settings

    @property
    def database(self) -> Database:
        return self.namespace.database

    @property
    def usage(self) -> UsageTracker:
        return self.namespace.usage

    def within(self, here: Project | None) -> "Request":
        return replace(self, viewer=self.viewer.within(here))

    def day(self, time: float) -> str:
        return day(time, self.app.zone)

    def query(self, text: str) -> Query:
        return parse_query(text, self.now, self.app.zone)

    def handed(self, record: Record, depth: Depth) -> Handed:
        standing = None if depth is Depth.NAMED else self.viewer.standing(record)
        return Handed(record.id, version_of(record), depth, standing)

    def deliver(self, read: Iterable[tuple[Record, Depth]]) -> None:
        """Count records as given to the session, like those in a prompt's block."""
        if self.session and self.namespace is self.app.own:
            with self.namespace.sessions.draft(self.session, self.now) as state:
                for record, depth in read:
                    state.hand(self.handed(record, depth))
                self.namespace.sessions.keep(self.session, state)
