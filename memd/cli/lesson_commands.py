"""Commands for lessons."""

from typing import Any

import click

from memd.cli import output
from memd.cli.knowledge_commands import limit_option, show_count
from memd.cli.options import project_option, store_options
from memd.cli.output import Answer, say
from memd.core.text.formatting import counted, day, shorten


@click.group(invoke_without_command=True)
@limit_option
@project_option("Only those that hold in this project.")
@store_options
@click.pass_context
def lessons(context: click.Context, /, **params: Any) -> None:
    """List your corrections and standing instructions, the most important first; or drop one."""
    if context.invoked_subcommand is None:
        output.call("lessons", _show_lessons, **params)


def _show_lessons(answer: Answer) -> None:
    for lesson in answer["lessons"]:
        where = "global" if lesson.get("everywhere") else ", ".join(lesson["projects"])
        repeats = f"said {lesson['times']} times" * (lesson["times"] > 1)
        say(" · ".join(filter(None, (lesson["id"], day(lesson["time"]), lesson["occasion"], where, repeats))), dim=True)
        say(f"  {shorten(lesson['text'], 400)}" + (f" (about: {lesson['answers']})" if "answers" in lesson else ""))
    show_count(len(answer["lessons"]), answer["total"], "No lessons yet. They come from what you tell your agents.")


@lessons.command()
@click.argument("id")
@click.option("--undo", is_flag=True, help="Bring it back.")
@store_options
def drop(**params: Any) -> None:
    """Stop telling agents the lesson ID and its repeats. The messages that said it stay."""
    output.call("drop_lesson", lambda answer: _show_dropped(answer, undo=params["undo"]), **params)


def _show_dropped(answer: Answer, *, undo: bool) -> None:
    done, repeats = "Brought back" if undo else "Dropped", len(answer["ids"]) - 1
    say(f"{done} the lesson and {counted(repeats, 'repeat')}." if repeats else f"{done} the lesson.")


COMMANDS = (lessons,)
