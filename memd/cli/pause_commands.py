"""Commands that pause memd and resume it."""

import click

from memd.cli import output
from memd.cli.options import json_option
from memd.cli.output import Answer, say
from memd.core.text.formatting import minute


@click.command()
@click.argument("duration", nargs=-1)
@json_option
def pause(duration: tuple[str, ...]) -> None:
    """Record nothing and add nothing to prompts, for DURATION (such as 90m) or until `memd resume`."""
    output.call("pause", _show_state, duration=" ".join(duration) or None)


@click.command()
@json_option
def resume() -> None:
    """End a pause. What was said meanwhile stays unrecorded."""
    output.call("resume", _show_state)


def pause_in_words(state: Answer) -> str:
    until = minute(state["paused_until"]) if "paused_until" in state else "`memd resume`"
    return f"until {until}: nothing is recorded, and nothing is added to prompts"


def _show_state(state: Answer) -> None:
    say(f"Paused {pause_in_words(state)}." if state["paused"] else "memd is recording, and adds what prompts need.")


COMMANDS = (pause, resume)
