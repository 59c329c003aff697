"""The `memd` command."""

import sys

import click

from memd import __version__
from memd.cli import (
    config_commands,
    daemon_commands,
    erase_command,
    feedback_commands,
    folder_commands,
    history_commands,
    ingest_command,
    knowledge_commands,
    lesson_commands,
    note_commands,
    pause_commands,
    persona_commands,
    record_commands,
    resource_commands,
    setup_commands,
    team_commands,
    ui_command,
    upkeep_commands,
)
from memd.core import errors
from memd_client import MemdError, RemoteError

_SECTIONS = {
    "Setting up": (*setup_commands.COMMANDS, *config_commands.COMMANDS),
    "Records": (*record_commands.COMMANDS, *erase_command.COMMANDS, *ingest_command.COMMANDS, *ui_command.COMMANDS),
    "History": history_commands.COMMANDS,
    "Knowledge": (
        *knowledge_commands.COMMANDS,
        folder_commands.folders,
        *lesson_commands.COMMANDS,
        *resource_commands.COMMANDS,
    ),
    "Editing": note_commands.COMMANDS,
    "Rules and people": persona_commands.COMMANDS,
    "Auto-recall": (*feedback_commands.COMMANDS, *pause_commands.COMMANDS),
    "Sharing": team_commands.COMMANDS,
    "Upkeep": upkeep_commands.COMMANDS,
    "Daemon": daemon_commands.COMMANDS,
}


class _SectionedGroup(click.Group):
    """A group whose help lists its commands under headings."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{command.name:11}", command.get_short_help_str(100)) for command in commands])


@click.group(
    cls=_SectionedGroup,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="memd")
@click.option("--json", "as_json", is_flag=True, help="Print the daemon's answer as JSON.")
@click.pass_context
def memd(context: click.Context, as_json: bool) -> None:
    """One long-term memory for every coding agent and editor.

    \b
    memd setup
    memd remember "We use Redis for the cache."
    memd recall "what do we cache with?"

    Commands start the daemon when it is down.
    """
    context.meta["as_json"] = as_json


def main() -> None:
    try:
        memd(prog_name="memd")
    except (RemoteError, errors.MemdError) as error:
        sys.exit(f"memd: {error.message}")
    except (MemdError, OSError) as error:
        sys.exit(f"memd: {error}")
