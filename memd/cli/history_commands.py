"""Commands that tell what was done: sessions, their turns, and the turns behind a file."""

import os
import re
from typing import Any

import click
import msgspec

from memd.api import history, history_text
from memd.cli import output
from memd.cli.options import Moment, current_folder, project_option, session_option, store_options
from memd.cli.output import Answer, say
from memd.core.history.gists import files_line
from memd.core.text.formatting import counted

_TURNS, _TURNS_OF_ONE = 5, 1000
_most_sessions = click.option(
    "-n", "--limit", type=click.IntRange(1, 1000), default=20, show_default=True, help="The most sessions."
)


@click.command()
@_most_sessions
@project_option("Only this project's.")
@store_options
def sessions(**params: Any) -> None:
    """List recorded sessions, newest first, with their titles and open to-dos."""
    output.call("sessions", _show_sessions, **params)


@click.command()
@click.argument("id", metavar="[SESSION]", required=False)
@click.option("--since", type=Moment(), help="From this date, age or period on, such as 7d or yesterday.")
@click.option("--until", type=Moment(), help="Before this date, age or period.")
@_most_sessions
@project_option("Only this project's.")
@store_options
def log(**params: Any) -> None:
    """Print what was asked and done in each session, newest first; or every turn of SESSION."""
    turns = _TURNS_OF_ONE if params["id"] else _TURNS
    output.call("sessions", _show_sessions, turns=turns, cwd=current_folder(), **params)


def _show_sessions(answer: Answer) -> None:
    found = msgspec.convert(answer, history.SessionList)
    for past in found.sessions:
        say(" · ".join([*history_text.session_facts(past), counted(past.messages, "message")]), bold=True)
        if title := past.title or past.digest.partition("\n")[0]:
            say(title, indent=2)
        for turn in past.turns:
            say(history_text.turn_heading(turn), indent=2, dim=True)
            lines = (turn.request, turn.outcome and f"→ {turn.outcome}", files_line(turn.files, ""))
            say("\n".join(filter(None, lines)), indent=4)
        if past.more_turns:
            say(f"{counted(past.more_turns, 'more turn')}: `memd log {past.session}`", indent=2, dim=True)
        for todo in past.todos:
            say(f"to do: {todo}", indent=2)
        if past.turns and past is not found.sessions[-1]:
            say()
    if not found.sessions:
        say(history_text.no_sessions(found))
    elif len(found.sessions) < found.total:
        say(f"{len(found.sessions)} of {found.total} sessions; see --limit.", dim=True)


@click.command()
@click.argument("file", metavar="FILE[:LINE]")
@click.option("-n", "--limit", type=click.IntRange(1, 200), default=10, show_default=True, help="The most turns.")
@project_option("Left out, the one that holds FILE, else this folder's.")
@session_option
@store_options
def blame(file: str, **params: Any) -> None:
    """Print the turns that changed FILE, or its LINE, with their reasons and commits."""
    numbered = None if os.path.exists(file) else re.fullmatch(r"(.+):([0-9]{1,8})", file)
    path, line = (numbered[1], int(numbered[2])) if numbered else (file, None)
    if line == 0:
        raise click.BadParameter("lines count from 1", param_hint="FILE[:LINE]")
    folder = current_folder()
    if os.path.isfile(path) and not params["project"]:
        path = os.path.realpath(path)
        folder = os.path.dirname(path)
    output.call("blame", _show_changes, path=path, line=line, cwd=folder, **params)


def _show_changes(answer: Answer) -> None:
    found = msgspec.convert(answer, history.Blamed)
    say("\n".join(filter(None, (found.path, found.notice))))
    for change in found.changes:
        say("\n" + " · ".join(filter(None, (history_text.turn_heading(change), change.agent))), bold=True)
        say("\n".join(history_text.change_lines(change)), indent=2)
    if len(found.changes) < found.total:
        say(f"\n{len(found.changes)} of {found.total} turns; see --limit.", dim=True)


COMMANDS = (sessions, log, blame)
