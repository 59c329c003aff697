"""The text of actions: commands run, files edited, pages fetched and commits made, and how an outcome changes it."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from memd.core.history.failures import error_excerpt
from memd.core.model import EDITED, Message, Outcome, Part
from memd.core.text import sanitize
from memd.core.text.formatting import shorten

RAN, FETCHED = "Ran: ", "Fetched: "
_FAILED = "\nIt failed: "
_LONGEST_COMMAND = 300  # past this it is nearly always a pasted script
_LONGEST_COMMIT_MESSAGE = 1000
_OWN_COMMAND = re.compile(r"\s*(?:\S*/)?memd\s")
# The second form is an item on a company's own server, whose name is not known here.
_GITHUB_PAGE = re.compile(
    r"https?://(?:(?:\w+\.)?github\.com/[\w./-]{1,250}|[\w.-]{1,100}/[\w./-]{1,150}/(?:issues|pulls?)/\d{1,9})"
)
_GIT_COMMIT = re.compile(
    r"(?:^|[;&|(])[ \t]*(?:\w+=\S* +){0,5}git +(?:-[cC] +\S+ +){0,5}commit\b(?! .*--dry-run)", re.M
)
_HERE_DOCUMENT = re.compile(r"[^\n;&]*?<<-? ?['\"]?(\w+)['\"]?[^\n]*\n(.*?)\n\s*\1\b", re.DOTALL)
_MESSAGE_OPTION = re.compile(r"""[^\n;&|"']*?\s(?:-[a-z]*m|--message)[ =]?(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|(\S+))""")
_TRAILER = re.compile(r"^(?:[\w-]+-by:|\W*Generated with ).*$", re.IGNORECASE | re.MULTILINE)
_COMMITTED = re.compile(r"^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.+)$", re.MULTILINE)


def command_text(command: str, clean: Callable[[str], str] = sanitize.clean) -> str:
    """A command as the text of a message; empty for memd's own, whose output is recalled text."""
    if not command.strip() or _OWN_COMMAND.match(command):
        return ""
    # Cleaned first: half a credential would no longer be recognised.
    return RAN + (shorten(clean(command), _LONGEST_COMMAND) if len(command) > _LONGEST_COMMAND else command)


def fetch_texts(urls: str) -> list[str]:
    """A text for each GitHub page among the URLs that a web-fetch tool was given."""
    return [FETCHED + url.rstrip(".") for url in dict.fromkeys(_GITHUB_PAGE.findall(urls))]


def part_of(action: str) -> Part:
    return "command" if action.startswith(RAN) else "edit" if action.startswith(EDITED) else "tool"


def with_outcome(action: Message, outcome: Outcome, output: str) -> Message:
    """An action once its result is known. Only what was really done keeps the words "Ran" or "Edited"."""
    text, error, target = action.text, "", target_of(action)
    if action.part != "command" and outcome != "passed":
        text = f"Not {'edited' if action.part == 'edit' else 'fetched'} ({outcome}): {target}"
    elif outcome in ("refused", "interrupted"):
        text = f"{outcome.capitalize()}: {target}"
    elif outcome == "failed":
        error = error_excerpt(output)
        text += _FAILED + error if error else "\nIt failed."
    return replace(action, text=text, outcome=outcome, detail=error)


def target_of(action: Message) -> str:
    """The command, the file or the commit's message, without the words around it."""
    text = action.text
    if action.outcome == "failed":
        text = text.removesuffix(_FAILED + action.detail if action.detail else "\nIt failed.")
    return text.partition(": ")[2] or text


def commit_message(command: str, clean: Callable[[str], str] = sanitize.clean) -> str:
    """The message that a command gives to `git commit`, if any."""
    if "commit" not in command or not (commit := _GIT_COMMIT.search(command := clean(command))):
        return ""
    rest, paragraphs, at = command[commit.end() :][: 20 * _LONGEST_COMMIT_MESSAGE], [], 0
    if document := _HERE_DOCUMENT.match(rest):
        paragraphs.append(document[2])
    while not document and (option := _MESSAGE_OPTION.match(f" {rest}", at)):
        paragraphs.append((option[1] or option[2] or option[3] or "").replace('\\"', '"'))
        at = option.end()
    return _TRAILER.sub("", "\n\n".join(paragraphs)).strip()[:_LONGEST_COMMIT_MESSAGE]


def commits_made(command: Message, outcome: Outcome, output: str) -> list[tuple[str, str]]:
    """The hash and message of each commit that a command made. Git prints no hash for a quiet one."""
    given = command.detail
    if not (given or "commit" in command.text):
        return []
    printed = [(sha, subject.strip()) for sha, subject in _COMMITTED.findall(output)]
    if not printed:
        return [("", given)] if given and outcome == "passed" and "nothing to commit" not in output else []
    return [(sha, given if given.startswith(subject[:40]) else subject) for sha, subject in printed]
