"""The `memd` command."""

import sys

import click

from memd import __version__
from memd.cli import daemon_commands, record_commands
from memd_client import MemdError, RemoteError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="memd")
@click.option("--json", "as_json", is_flag=True, help="Print the daemon's answer as JSON.")
@click.pass_context
def memd(context: click.Context, as_json: bool) -> None:
    """One long-term memory for every coding agent and editor.

    \b
    memd remember "We use Redis for the cache."
    memd recall "what do we cache with?"
    memd ingest ~/.claude/projects

    Commands start the daemon when it is down.
    """
    context.meta["as_json"] = as_json


for module in (record_commands, daemon_commands):
    for command in module.COMMANDS:
        memd.add_command(command)


def main() -> None:
    try:
        memd(prog_name="memd")
    except MemdError as error:
        click.echo(f"memd: {error.message if isinstance(error, RemoteError) else error}", err=True)
        sys.exit(1)
