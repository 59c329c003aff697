"""Commands for fading, upkeep, and taking memory in and out."""

import os
import sys
from typing import Any

import click

from memd.cli import output
from memd.cli.options import json_option, project_option, store_options
from memd.cli.output import Answer, say
from memd.core.text.formatting import counted


@click.command()
@click.argument("memory_ids", metavar="[ID]...", nargs=-1)
@click.option("-t", "--tag", help="Every note with this tag.")
@project_option("The project that they were used in.")
@store_options
def reinforce(**params: Any) -> None:
    """Strengthen records, by id or by tag."""
    if output.call("observe_memory_usage", _show_reinforced, **params)["not_found"]:
        sys.exit(1)


def _show_reinforced(answer: Answer) -> None:
    for record in answer["reinforced"]:
        say(f"{record['id']}  strength {record['strength']:.2f}, used {counted(record['use_count'], 'time')}")
    for missing in answer["not_found"]:
        output.warn(f"no live record has the id {missing}")
    if not answer["reinforced"] and not answer["not_found"]:
        say("No note has that tag.")


@click.command()
@click.option("-n", "--limit", type=click.IntRange(1, 1000), default=20, show_default=True, help="The most notes.")
@project_option("Only this project's.")
@store_options
def review(**params: Any) -> None:
    """List the notes that are about to fade."""
    output.call("review", _show_review, **params)


def _show_review(answer: Answer) -> None:
    for note in answer["notes"]:
        left = f"{counted(round(note['days_left']), 'day')} left" if note["days_left"] else "faded"
        say(f"{note['id']}  {note['strength']:.2f}  {left:14}  {note['title']}")
    say("`memd reinforce ID` or `memd pin ID` keeps one." if answer["notes"] else "No note is about to fade.", dim=True)


@click.command()
@click.option("--dry-run", is_flag=True, help="Only show the plan.")
@store_options
def gc(**params: Any) -> None:
    """Archive the notes that have faded. `memd restore` brings one back."""
    output.call("gc", _show_collected, **params)


def _show_collected(answer: Answer) -> None:
    for note in answer["notes"]:
        say(f"{note['id']}  {note['strength']:.3f}  {note['action']:7}  {note['title']}")
    done = f"{'Would archive' if answer['dry_run'] else 'Archived'} {counted(len(answer['notes']), 'note')}"
    say(done + (f"; {answer['waiting']} more are faded, but not for long enough." if answer["waiting"] else "."))


@click.command()
@project_option("Left out, the project with the oldest note.")
@click.option("-t", "--tag", help="Only notes with this tag.")
@store_options
def summarize(**params: Any) -> None:
    """Combine up to 20 notes older than a week into one summary."""
    output.call("summarize", _show_summarized, **params)


def _show_summarized(answer: Answer) -> None:
    if summary := answer.get("summary_id"):
        say(f"{summary} stands for {answer['entries_removed']} notes; `memd restore {summary}` undoes that.")
    else:
        say("Nothing to summarise: that takes two notes of one project, older than a week, that can be shortened.")


@click.command()
@click.argument("id", required=False)
@click.option("--session", help="Every archived message of this session.")
@project_option("Every archived record of this project.")
@store_options
def restore(**params: Any) -> None:
    """Bring back the archived, replaced, expired or deleted record ID, or undo the summary ID."""
    output.call("restore", _show_restored, **params)


def _show_restored(answer: Answer) -> None:
    ids = answer["ids"]
    say(f"Restored {', '.join(ids) if len(ids) <= 20 else counted(len(ids), 'record')}.")
    if "contested_by" in answer:
        say(f"It is contested by {', '.join(answer['contested_by'])}; `memd resolve ID` says which is right.")


@click.command()
@json_option
def upkeep() -> None:
    """Run the periodic upkeep now: backup, summaries, GC, digests and retention."""
    answer = output.call("upkeep", lambda done: output.problems(done["problems"]) if done["problems"] else say("Done."))
    sys.exit(bool(answer["problems"]))


@click.command()
@click.argument("file", type=click.Path(dir_okay=False))
@project_option("Only this project's.")
@store_options
def export(file: str, **params: Any) -> None:
    """Write notes, messages, versions, usage and links to the new FILE, as JSON Lines."""
    output.call(
        "export", lambda done: say(f"Exported {_records(done)} to {file}."), path=os.path.abspath(file), **params
    )


@click.command("import")
@click.argument("path", type=click.Path(exists=True))
@project_option("The project for another tool's notes.")
@store_options
def import_(path: str, **params: Any) -> None:
    """Add an export, another tool's memory, or CLAUDE.md or AGENTS.md.

    PATH may be from memd, mem0, CortexGraph or the reference MCP memory server. Nothing is overwritten.
    """
    if output.call("import", _show_imported, path=os.path.abspath(path), **params)["problems"]:
        sys.exit(1)


def _show_imported(answer: Answer) -> None:
    output.problems(answer["problems"])
    say(f"Imported {_records(answer)}" + (f"; {answer['known']} were known already." if answer["known"] else "."))


def _records(counts: Answer) -> str:
    return f"{counted(counts['notes'], 'note')} and {counted(counts['messages'], 'message')}"


COMMANDS = (reinforce, review, gc, summarize, restore, upkeep, export, import_)
