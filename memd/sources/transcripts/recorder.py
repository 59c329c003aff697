"""The recorder, to which a format reports what each line says. It makes the messages, and keeps them in their turns.

Rules:

- A message's id is a hash of its row's identity and of the text that memd 0.2 stored for it. So reading again adds
  nothing, and what was purged stays out.
- A later line can amend a message: a result gives a command its outcome, and a tool call makes a reply narration.
- The `Cursor` is stored with the file's position. It holds ids and offsets, and never anyone's words.
"""

import html
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from memd.core.history import actions, speakers
from memd.core.index_keys import message_id
from memd.core.model import ACTION, EDITED, Message, Outcome, Part, SessionDetails
from memd.core.text.formatting import shorten
from memd.core.text.sanitize import BLOCK_TAG, clean, storable, text_for_id, without_element

_TURNS_KEPT, _CALLS_KEPT, _MOST_TODOS = 200, 100, 100
_UNNAMED = "-"  # a turn whose request left no message; it takes the id of the next one
_LONGEST_NARRATION = 500  # characters; only where a text may as well be a reply


class Row(NamedTuple):
    """What the messages of one line share."""

    identity: tuple[str, ...] = ()  # with its text, tells a copy of a message in any file
    source_id: str = ""
    time: float | None = None
    agent: str = ""
    cwd: str = ""
    name: str = ""
    project: str = ""
    side: bool = False  # a subagent's line in its parent's session


class Call(Struct, array_like=True):
    """A tool call that waits for its result."""

    tool: str
    offset: int  # of its line
    ids: list[str] = []  # of the actions that it stands for


class Cursor(Struct, omit_defaults=True):
    """What the earlier lines of a file have established."""

    session: str = ""
    cwd: str = ""  # where the session began; agents wander off from there
    cwd_hash: str = ""  # its SHA-256, for a file that gives only that
    remote: str = ""  # the repository, as `host/path`
    branch: str = ""
    turn: str = ""
    reply: str = ""  # the last text, for as long as no tool call has followed it
    turns: list[tuple[str, str]] = []  # the latest, each with the key by which a rewind names it
    calls: dict[str, Call] = {}
    marks: dict[str, str] = {}  # for the format's own use
    messages: int = 0
    idle: bool = False  # the session was opened and nothing was said, so it rightly has no message
    unknown: int = 0  # lines of a shape that the format doesn't know


class Store(NamedTuple):
    """What a recorder asks of its caller."""

    project_of: Callable[[Row, Cursor], str | None] = lambda row, _: row.project  # None for what isn't to be kept
    message: Callable[[str], Message | None] = lambda _: None
    details: Callable[[str], SessionDetails] = lambda _: SessionDetails()
    was_purged: Callable[[str], bool] = lambda _: False


class Recorder:
    """The messages, rewinds and session details that one batch of lines gives."""

    def __init__(
        self, cursor: Cursor, store: Store, path: Path, modified: float, line_at: Callable[[int], bytes]
    ) -> None:
        self.cursor, self.path, self.line_at = cursor, path, line_at
        self.file_name = os.fsencode(path.stem).decode(errors="replace")
        self.row, self.offset, self.fault = Row(), 0, ""  # of the line that is being read
        self.messages: dict[str, Message] = {}
        self.rewound: list[tuple[str, str]] = []  # session and turn
        self.details: dict[str, SessionDetails] = {}
        self._store, self._modified = store, modified
        self._commands: dict[str, str] = {}  # as they were given, by id

    def switch_to(self, session: str) -> None:
        if (session := storable(session)) != self.cursor.session:
            self.cursor.session, self.cursor.turn, self.cursor.reply = session, "", ""

    def check_layout(self, version: object, newest_known: int) -> None:
        """Report a file of a later layout. What can be understood of it is still read."""
        if isinstance(version, int) and version > newest_known:
            self.fault = f"its layout, version {version}, is newer than memd knows; an upgrade reads it again"

    def set_branch(self, branch: str) -> None:
        if branch and branch != self.cursor.branch:
            self.cursor.branch = "" if branch == "HEAD" else clean(branch)[:200]

    def add(self, part: Part, text: str, role: str, *, id_text: str | None = None, detail: str = "") -> str:
        """Record a message in the present turn, and return its id; empty if it has no text."""
        row, cursor, given = self.row, self.cursor, text
        if not (text := clean(text)):
            return ""
        record_id = message_id(*row.identity, text_for_id(given if id_text is None else id_text) or text)
        cursor.messages += 1
        if cursor.turn == _UNNAMED:
            cursor.turn = record_id
            cursor.turns = [(key, record_id if turn == _UNNAMED else turn) for key, turn in cursor.turns]
        if (project := self._store.project_of(row, cursor)) is not None:
            time = self._modified if row.time is None else row.time
            said = (cursor.session, row.source_id, role, row.name and clean(row.name), row.agent, project, time, text)
            self.messages[record_id] = Message(record_id, *said, False, part, cursor.turn, cursor.branch, "", detail)
        return record_id

    def open_turn(
        self,
        text: str,
        key: str = "",
        *,
        part: Part = "request",
        role: str = "user",
        id_text: str | None = None,
        replaces: bool = False,
    ) -> None:
        """Begin a turn. A rewind names it by `key`; with `replaces`, it takes back an earlier turn of that key.

        A request that is all private, or only a picture, leaves no message. Its reply is still not the last turn's.
        """
        cursor = self.cursor
        if turn := self.add(part, text, role, id_text=id_text):
            self._amend(turn, turn=turn)
        else:
            turn = _UNNAMED
        if key:
            cursor.turns = [known for known in cursor.turns[-_TURNS_KEPT:] if known[1] != turn]  # if it is repeated
            if replaces:
                self.rewind_to(key)
            cursor.turns.append((key, turn))
        cursor.turn, cursor.reply = turn, ""

    def prompt(self, text: str, key: str = "", *, during_turn: bool = False, id_text: str | None = None) -> None:
        """Record a message in the person's place, which another agent or the program may have written."""
        if (words := speakers.from_another_agent(text)) is not None or "subagent" in self.cursor.marks:
            self.from_agent(words or text, text if id_text is None else id_text)
        elif speakers.is_automatic(text := speakers.without_editor_state(text)):
            self.disown(text)
        elif during_turn:
            self.follow_up(text, id_text)
        else:
            self.open_turn(text, key, id_text=id_text)

    def follow_up(self, text: str, id_text: str | None = None) -> None:
        """Record what the person typed while the agent worked. It belongs to the running turn."""
        if self.cursor.turn:
            self.add("follow-up", text, "user", id_text=id_text)
        else:
            self.open_turn(text, id_text=id_text)

    def from_agent(self, text: str, id_text: str) -> None:
        """Record another agent's words. In a subagent's own session they are the task."""
        if self.cursor.turn:
            self.add("task", text, "agent", id_text=id_text)
            self.cursor.reply = ""
        else:
            self.open_turn(text, part="task", role="agent", id_text=id_text)

    def disown(self, text: str) -> None:
        """Pass over text that nobody said here. If an earlier release stored it, it becomes mere context."""
        if text.strip():
            self._amend(message_id(*self.row.identity, text_for_id(text)), role="context", part="context")
        self.cursor.reply = ""

    def reply(self, text: str, *, final: bool = True, id_text: str | None = None) -> str:
        stands = final and not self.row.side
        if (record_id := self.add("reply" if stands else "narration", text, "assistant", id_text=id_text)) and stands:
            self.cursor.reply = record_id
        return record_id

    def works(self, *, only_if_short: bool = False) -> None:
        """Note that the agent went on after its last text, which was therefore narration."""
        if self.cursor.reply and not self.row.side:
            if not (only_if_short and (last := self._find(self.cursor.reply)) and len(last.text) > _LONGEST_NARRATION):
                self._amend(self.cursor.reply, part="narration")
            self.cursor.reply = ""

    def approve(self, plan_id: str) -> None:
        self._amend(plan_id, part="plan")

    def answer(self, question: str, answer: str) -> None:
        if answer.strip():
            self.add("question", question, "assistant")
            self.add("answer", answer, "user", id_text=f"{question} {answer}")

    def command(self, command: str) -> list[str]:
        text, id_text = actions.command_text(command), actions.command_text(command, text_for_id)
        record_id = self.add("command", text, ACTION, id_text=id_text, detail=actions.commit_message(command))
        self._commands[record_id] = command
        return [record_id]

    def gives_way(self, ids: list[str], command: str) -> bool:
        """Withdraw these actions if an earlier release stored the same command under this row's id. Says if so."""
        record_id = message_id(*self.row.identity, text_for_id(actions.command_text(command, text_for_id)))
        if was_stored := bool(self._store.was_purged(record_id) or self._store.message(record_id)):
            for withdrawn in ids:
                self.messages.pop(withdrawn, None)
        return was_stored

    def edits(self, paths: Iterable[str]) -> list[str]:
        return [self.add("edit", EDITED + path, ACTION) for path in paths if path]

    def fetches(self, urls: str) -> list[str]:
        return [self.add("tool", text, ACTION) for text in actions.fetch_texts(urls)]

    def await_result(self, call_id: str, tool: str, ids: list[str] | None = None) -> None:
        calls = self.cursor.calls
        calls[storable(call_id)[:200]] = Call(storable(tool)[:200], self.offset, ids or [])
        if len(calls) > _CALLS_KEPT:
            del calls[next(iter(calls))]

    def finish(self, ids: Iterable[str], outcome: Outcome, output: str = "") -> None:
        """Give actions their outcome, and record the commits that a command made."""
        output = _without_fix(output)
        for action in filter(None, map(self._find, filter(None, ids))):
            if outcome and not action.outcome:
                self.messages[action.id] = actions.with_outcome(action, outcome, output)
                if action.part == "command":
                    self._add_commits(action, outcome, output)

    def _add_commits(self, command: Message, outcome: Outcome, output: str) -> None:
        commits = actions.commits_made(command, outcome, output)
        if not commits or self._store.was_purged(command.id):
            return
        earlier_message = actions.commit_message(self._commands.get(command.id, ""), text_for_id) or command.detail
        earlier = dict(actions.commits_made(replace(command, detail=earlier_message), outcome, output))
        for sha, text in commits:
            lead = f"Committed{f' {sha}' if sha else ''}: "
            # The command may be in an earlier batch, so the earlier wording counts only if it was stored.
            id_text = lead + earlier.get(sha, text)
            record_id = message_id(*self.row.identity, text_for_id(id_text))
            was_stored = self._store.was_purged(record_id) or self._store.message(record_id)
            self.add("commit", lead + text, ACTION, id_text=id_text if was_stored else None, detail=sha)

    def refuse(self, call: Call, reason: str = "") -> None:
        """Record that a call wasn't allowed, and what the person said to that."""
        self.finish(call.ids or [], "refused")
        if not call.ids:
            self._amend(self.add("tool", f"Refused: {call.tool}", ACTION), outcome="refused")
        self.add("refusal", reason, "user")

    def interrupt(self) -> None:
        """Record that the person stopped the turn, with whatever was running."""
        self.works(only_if_short=True)
        self._amend(self.cursor.turn, outcome="interrupted")
        for call in self.cursor.calls.values():
            self.finish(call.ids, "interrupted")
        self.cursor.calls.clear()

    def rewind(self, count: int) -> None:
        """Take back the last turns."""
        if count > 0:
            self.rewound += [(self.cursor.session, turn) for _, turn in self.cursor.turns[-count:]]
            del self.cursor.turns[-count:]
            self.cursor.turn, self.cursor.reply = self.cursor.turns[-1][1] if self.cursor.turns else "", ""

    def rewind_to(self, key: str) -> None:
        """Take back the turn with this key, if there is one, and all after it."""
        keys = [known for known, _ in self.cursor.turns]
        self.rewind(len(keys) - keys.index(key) if key in keys else 0)

    def set_title(self, title: str, *, by_user: bool = False) -> None:
        if (details := self._details()) and title.strip() and (by_user or not details.named_by_user):
            details.title, details.named_by_user = shorten(clean(title), 200), by_user

    def set_todo(self, key: str, text: str | None) -> None:
        """Open a to-do, or with None close it."""
        if details := self._details():
            if text is None:
                details.todos.pop(key, None)
            elif len(details.todos) < _MOST_TODOS and (text := shorten(clean(text), 200)):
                details.todos[storable(key)[:40]] = text

    def set_todos(self, todos: Iterable[tuple[object, object]]) -> None:
        """Replace the to-dos, given each one's text and status."""
        if details := self._details():
            details.todos.clear()
        for number, (text, status) in enumerate(todos):
            if isinstance(text, str) and status not in ("completed", "cancelled"):
                self.set_todo(f"-{number}", text)

    def _details(self) -> SessionDetails | None:
        session = self.cursor.session
        if self.row.side or self._store.project_of(self.row, self.cursor) is None:
            return None
        return self.details.get(session) or self.details.setdefault(session, self._store.details(session))

    def _find(self, record_id: str) -> Message | None:
        return self.messages.get(record_id) or self._store.message(record_id) if record_id else None

    def _amend(self, record_id: str, **changes: object) -> None:
        if message := self._find(record_id):
            self.messages[record_id] = replace(message, **changes)


def _without_fix(output: str) -> str:
    """A tool's output without what memd's hook added to it, which some agents escape as HTML."""
    for tag in (f"<{BLOCK_TAG}>", f"</{BLOCK_TAG}>"):
        output = output.replace(html.escape(tag), tag)
    return without_element(output, BLOCK_TAG)
