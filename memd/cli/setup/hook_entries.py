"""memd's handlers in an agent's hooks file."""

import re
import shlex

from memd.agents import AGENTS
from memd.agents.base import Agent, HookDialect, Hooks
from memd.cli.setup.jsonc import Step
from memd.cli.setup.programs import command, pinned_environment
from memd.cli.setup.settings_file import SettingsFile

_OUR_COMMAND = re.compile(rf"""(?:^|[\s/'"])memd-hook['"]?\s+(?:{"|".join(AGENTS)})\b""")


def hook_command(agent: Agent) -> list[str]:
    environment = pinned_environment()
    words = ["env", *(f"{name}={value}" for name, value in environment.items())] if environment else []
    return [*words, *command("memd-hook"), agent.name]


def hook_events(hook: HookDialect, *, resources: bool) -> dict[str, dict[str, str]]:
    """Each event that memd needs, with what narrows it."""
    tools = dict.fromkeys(hook.failure_events, hook.shell_tools)
    if resources and hook.fetch_event:  # where one event serves both, the tools that can fetch include the shell
        tools[hook.fetch_event] = hook.fetch_tools
    return {name: {} for name in hook.events} | {
        name: {"matcher": f"^({its})$"} if its else {} for name, its in tools.items()
    }


class HookEntries:
    """A hooks file being edited."""

    def __init__(self, document: SettingsFile, form: Hooks) -> None:
        self._document, self._form = document, form

    def add(self, words: list[str], events: dict[str, dict[str, str]]) -> None:
        document, form = self._document, self._form
        # Without the last part, a missing program would block every prompt in Gemini.
        line, change = f"{shlex.join(words)} 2>/dev/null || true", f"hooks on {', '.join(events)}"
        if not form.grouped and not document.content:
            document.put(["version"], 1, change)
        for event, narrowing in events.items():
            # In place, since Codex files its trust in a hook under the hook's position.
            if ours := self.places(event):
                document.put([*ours[0], form.command_key], line, change)
                if self.is_outdated(ours[0], narrowing):
                    document.put([*ours[0][:3], "matcher"], narrowing["matcher"], change)
            else:
                handler = {**form.fields, form.command_key: line}
                entry = narrowing | ({"hooks": [handler]} if form.grouped else handler)
                document.put(["hooks", event, len(document.container(list, "hooks", event))], entry, change)

    def remove(self, change: str, *events: str) -> None:
        """Take memd's handlers from these events, or from all."""
        present = self._document.get("hooks")
        for event in events or (present if isinstance(present, dict) else ()):
            for place in reversed(self.places(event)):
                self._document.put(place[:3] if self._stands_alone(place) else place, None, change)

    def places(self, event: str) -> list[list[Step]]:
        """The place of each of memd's handlers for an event."""
        found = self._members("hooks", event)
        if self._form.grouped:
            found = [place for group in found for place in self._members(*group, "hooks")]
        return [place for place in found if _OUR_COMMAND.search(self.command_at(place))]

    def command_at(self, place: list[Step]) -> str:
        return str(self._document.get(*place, self._form.command_key))

    def is_outdated(self, place: list[Step], narrowing: dict[str, str]) -> bool:
        """Whether a handler is for other tools than it should be. A group with the user's hooks too is theirs."""
        matcher = self._document.get(*place[:3], "matcher")
        return bool(narrowing) and self._stands_alone(place) and matcher != narrowing["matcher"]

    def _stands_alone(self, place: list[Step]) -> bool:
        return not self._form.grouped or len(self._document.get(*place[:-1])) == 1

    def _members(self, *path: Step) -> list[list[Step]]:
        members = self._document.get(*path)
        return [[*path, number] for number in range(len(members) if isinstance(members, list) else 0)]
