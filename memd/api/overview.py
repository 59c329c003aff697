"""What a dashboard shows: projects at a glance, the settings in force, and whether anything has changed."""

from typing import Annotated, Any

from memd.api.base import Params, ProjectName, Result, means


class Overview(Params, frozen=True, kw_only=True):
    """The parameters of `overview`."""

    project: ProjectName = None


class ProjectTotals(Result):
    """What memd holds of one project."""

    key: str
    name: str
    sessions: int = 0
    notes: int = 0
    active: Annotated[float, means("The time of its latest message or note")] = 0.0
    title: Annotated[str, means("Of its latest session")] = ""


class DayTotals(Result):
    """What auto-recall did on one day."""

    day: Annotated[str, means("YYYY-MM-DD, in the daemon's time zone")]
    prompts: int
    fired: Annotated[int, means("Prompts that got a block")]
    tokens: Annotated[int, means("Injected, briefings included. An estimate: one for four characters")]


class Overviewed(Result):
    """The result of `overview`."""

    projects: Annotated[list[ProjectTotals], means("The latest first; with `project`, only that one")]
    days: Annotated[list[DayTotals], means("The last 28, oldest first")]
    briefing: Annotated[str, means("With `project`: what its next session will be told")] = ""
    handover: Annotated[str, means("The part of that which says where the work stands")] = ""


class SettingsInForce(Result):
    """The result of `settings`."""

    file: str
    sections: Annotated[dict[str, dict[str, Any]], means("As the daemon started with them, without credentials")]
    pending: Annotated[dict[str, Any], means("By key, the values that a restart would change to")]
    fault: Annotated[str, means("Why the file would stop the next start")] = ""


class Revision(Result):
    """The result of `revision`."""

    revision: Annotated[str, means("Differs from an earlier one if anything may have changed since")]
    paused: bool
    paused_until: Annotated[float | None, means("Absent if a pause lasts until `resume`")] = None
