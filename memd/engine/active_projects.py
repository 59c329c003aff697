"""The projects that callers have lately asked from. Their history is read and embedded before the rest."""

from memd.state.projects import Project

_MOST = 8


class ActiveProjects:
    """The last few projects that a call came from."""

    def __init__(self) -> None:
        self.latest: tuple[Project, ...] = ()  # replaced whole, so that readers need no lock

    def note(self, project: Project) -> None:
        if not (known := self.latest) or known[0] != project:
            self.latest = (project, *(other for other in known if other.label != project.label))[:_MOST]
