"""Commands that change notes, and settle which of two is right."""

import difflib
from itertools import pairwise
from typing import Any

import click

from memd.cli import output
from memd.cli.options import current_folder, store_options, tag_option, text_from
from memd.cli.output import Answer, say
from memd.core.text.formatting import shorten
from memd_client import Client, RemoteError


@click.command()
@click.argument("id")
@click.argument("text", nargs=-1)
@click.option("--title", help="A new title.")
@tag_option("A tag; those given replace all of its tags.")
@click.option("--expires-in", metavar="SPAN", help="Hide it after this long, such as 7d; or `never`.")
@click.option("--supersedes", metavar="ID", multiple=True, help="A note that it replaces. Repeatable.")
@click.option("--if-version", help="Fail unless it still has this version, which `show --json` gives.")
@store_options
def edit(text: tuple[str, ...], tags: list[str], **params: Any) -> None:
    """Give the note ID a new TEXT (`-` reads standard input), or other fields.

    With nothing to change, it opens in your editor.
    """
    if text or tags or params["title"] or params["expires_in"] or params["supersedes"]:
        output.call("update", _show_updated, text=text_from(text) if text else None, tags=tags or None, **params)
        return
    with Client() as client:
        note = client.call("get", id=params["id"], namespace=params["namespace"])
    if (edited := click.edit(note["text"] + "\n", extension=".md")) is None:
        say("Unchanged.")
        return
    try:
        output.call("update", _show_updated, text=edited, **params | {"if_version": note.get("version")})
    except RemoteError:
        output.warn("Your text was not saved. Here it is:")
        say(edited)
        raise


def _show_updated(note: Answer) -> None:
    say(f"Updated {output.heading(note)}")
    if note.get("redacted"):
        output.warn("Credentials or private passages were left out.")


@click.command()
@click.argument("id")
@click.option("--off", is_flag=True, help="Unpin it.")
@store_options
def pin(off: bool, **params: Any) -> None:
    """Give the note ID in full at each session start, and keep it from fading."""
    output.call("update", _show_updated, pinned=not off, **params)


@click.command()
@click.argument("id")
@store_options
def history(**params: Any) -> None:
    """Show how the note ID has changed, hand edits included."""
    output.call("history", _show_history, **params)


def _show_history(answer: Answer) -> None:
    versions: list[Answer] = [*answer["versions"], {"text": ""}]
    for version, before in pairwise(versions):
        say(f"version {version['number']} · {output.moment(version['time'])}", bold=True)
        for name in ("title", "tags") if "title" in version and "title" in before else ():
            if (value := version.get(name, [])) != before.get(name, []):
                say(f"{name}: {value if name == 'title' else ', '.join(value) or '(none)'}", indent=2, fg="yellow")
        for line in list(difflib.unified_diff(before["text"].splitlines(), version["text"].splitlines(), n=1))[3:]:
            say("…" if line.startswith("@@") else line, indent=2, fg={"+": "green", "-": "red"}.get(line[0]))


@click.command()
@click.argument("id")
@click.argument("number", type=click.IntRange(1), required=False)
@store_options
def revert(**params: Any) -> None:
    """Give the note ID the title, text and tags of version NUMBER, by default the one before."""
    output.call("revert", _show_updated, **params)


@click.command()
@click.argument("id")
@click.argument("rival", required=False)
@store_options
def contest(**params: Any) -> None:
    """Mark the note ID as in doubt, or as conflicting with RIVAL."""
    output.call("contest", _show_contests, **params)


@click.command()
@click.argument("id", required=False)
@click.option("--both", is_flag=True, help="Its rivals are right too; replace none.")
@click.option("--rival", "rivals", metavar="ID", multiple=True, help="Settle only with this rival. Repeatable.")
@store_options
def resolve(rivals: tuple[str, ...], **params: Any) -> None:
    """Settle a contest in favour of the note ID, which then replaces its rivals.

    Without ID, list the contested notes.
    """
    output.call("resolve", _show_contests, cwd=current_folder(), rivals=list(rivals) or None, **params)


def _show_contests(answer: Answer) -> None:
    for old in answer.get("superseded", ()):
        say(f"Replaced {old}; `memd restore {old}` undoes that.")
    for note in answer["contested"]:
        say(f"{output.heading(note)}\n  {shorten(note['text'], 200)}")
        if "contested_by" in note:
            say(f"disputes {', '.join(note['contested_by'])}", indent=2, dim=True)
    if not answer["contested"]:
        say("No note is contested.")


COMMANDS = (edit, pin, history, revert, contest, resolve)
