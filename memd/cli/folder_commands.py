"""Commands that say how a folder of notes or documents is used."""

import os
from pathlib import Path

import click

from memd.cli import output
from memd.cli.config_commands import change_setting
from memd.cli.options import json_option
from memd.cli.output import say
from memd.config import absolute, current_settings, load_settings
from memd_client import locations

_SETTINGS = {"excluded": "excluded_paths", "on-request": "on_request_paths"}
_existing = click.argument("folder", type=click.Path(exists=True))


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def folders(context: click.Context) -> None:
    """List the folders that are excluded or searched only on request, or change them."""
    if context.invoked_subcommand is None:
        sources = current_settings().sources
        listed = {key: getattr(sources, key) for key in _SETTINGS.values()}
        lines = [f"{use:<10}  {path}" for use, key in _SETTINGS.items() for path in listed[key]]
        lines.append(f"{sources.daily_notes:<10}  daily notes")
        output.present({**listed, "daily_notes": sources.daily_notes}, lambda _: say("\n".join(lines)))


@folders.command()
@_existing
def exclude(folder: str) -> None:
    """Leave out the notes and documents in FOLDER, and record no session there."""
    if Path(folder).resolve() == absolute(current_settings().sources.brain_dir).resolve():
        raise click.BadParameter("it is the Brain folder; name a folder in it")
    _set_use(folder, "excluded")


@folders.command("on-request")
@_existing
def on_request(folder: str) -> None:
    """Let a search find what is in FOLDER, but never add it to a prompt or a briefing."""
    _set_use(folder, "on-request")


@folders.command()
@click.argument("folder")
def reset(folder: str) -> None:
    """Use FOLDER like any other again."""
    if not _set_use(folder, None):
        raise click.ClickException(f"{absolute(folder)} is not among the folders; `memd folders` lists them")


def _set_use(folder: str, wanted: str | None) -> bool:
    """Put a folder in one list and take it out of the other. Returns whether a setting was written."""
    if not (path := str(absolute(folder))).isprintable():
        raise click.BadParameter("its name can't be written in config.toml")
    sources, written = load_settings(Path(locations.config_file()), {}).sources, False
    # The new rule first, so that the folder is never without one.
    for use, key in sorted(_SETTINGS.items(), key=lambda setting: setting[0] != wanted):
        before = getattr(sources, key)
        others = [known for known in before if os.path.realpath(absolute(known)) != os.path.realpath(path)]
        if use == wanted or len(others) < len(before):
            change_setting(f"sources.{key}", [*others, path] if use == wanted else others)
            written = True
    return written
