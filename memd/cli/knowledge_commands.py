"""Commands for documents, stated facts and entities."""

import os
from pathlib import Path
from typing import Any, get_args

import click

from memd.api.knowledge import EntityType
from memd.cli import output
from memd.cli.config_commands import change_setting
from memd.cli.options import current_folder, json_option, project_option, store_options, text_from
from memd.cli.output import Answer, say
from memd.cli.record_commands import show_hits, show_remembered
from memd.config import absolute, current_settings, load_settings
from memd.core.text.formatting import day, shorten
from memd_client import locations

limit_option = click.option("-n", "--limit", type=click.IntRange(1, 10_000), help="The most to show.")


def _folders(environ: dict[str, str]) -> tuple[str, ...]:
    return load_settings(Path(locations.config_file()), environ).sources.documents


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def documents(context: click.Context) -> None:
    """List the folders whose Markdown and text are searched by section, or change them."""
    if context.invoked_subcommand is None:
        folders = _folders(dict(os.environ))
        listed = "\n".join(folders) or "No folders yet. `memd documents add FOLDER` names one."
        output.present({"folders": folders}, lambda _: say(listed))


@documents.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False))
def add(folder: str) -> None:
    """Read FOLDER, and follow its changes. memd never writes there."""
    if not (path := str(absolute(folder))).isprintable():
        raise click.BadParameter("its name can't be written in config.toml")
    brain = absolute(current_settings().sources.brain_dir)
    if Path(path).resolve().is_relative_to(brain.resolve()):
        raise click.BadParameter("it is part of the Brain folder, whose files are read as notes already")
    change_setting("sources.documents", [*(known for known in _folders({}) if str(absolute(known)) != path), path])
    say("It is read in the background; `memd settle` waits for that.", dim=True)


@documents.command()
@click.argument("folder")
def remove(folder: str) -> None:
    """Stop reading FOLDER, and drop its sections."""
    kept = [known for known in _folders({}) if absolute(known) != absolute(folder)]
    if len(kept) == len(_folders({})):
        raise click.ClickException(f"{absolute(folder)} is not among the folders; `memd documents` lists them")
    change_setting("sources.documents", kept)


@click.command()
@click.argument("query", nargs=-1)
@limit_option
@project_option("With a query, the project to favour; without, only this project's.")
@click.option("--session", help="With a query, the agent session that is reading; without, only this session's.")
@store_options
def facts(query: tuple[str, ...], **params: Any) -> None:
    """List the decisions, preferences and constraints stated in sessions; or search them, and notes, for QUERY."""
    if query:
        output.call("fact_search", show_hits, query=text_from(query), cwd=current_folder(), **params)
    else:
        output.call("list", _show_facts, kind="fact", **params)


def _show_facts(answer: Answer) -> None:
    for fact in answer["records"]:
        where = f"{fact['id']}  {day(fact['time'])}  {fact.get('project', '-'):12}"
        say(f"{where}  {fact['type']}: {shorten(fact['text'], 300)}")
    show_count(len(answer["records"]), answer["total"], "No facts yet. They come from what is stated in sessions.")


@click.command()
@click.option("--type", type=click.Choice(get_args(EntityType)), help="Only this type.")
@click.option("--category", help="Only this kind of tool, such as database.")
@limit_option
@project_option("Only this project's.")
@store_options
def entities(**params: Any) -> None:
    """List the people, projects, tools, files and symbols that sessions name, the most named first."""
    output.call("entities", _show_entities, **params)


def _show_entities(answer: Answer) -> None:
    for entity in answer["entities"]:
        what = entity.get("category", entity["type"])
        say(f"{entity['count']:6}  {day(entity['last_named'])}  {what:16} {entity['name']}")
    show_count(len(answer["entities"]), answer["total"], "No session names one.")


def show_count(shown: int, total: int, if_none: str) -> None:
    if not total:
        say(if_none)
    elif shown < total:
        say(f"{shown} of {total}; see --limit.", dim=True)


@click.command()
@click.argument("id")
@store_options
def promote(**params: Any) -> None:
    """Keep the fact ID as a note."""
    output.call("promote", show_remembered, **params)


COMMANDS = (documents, facts, entities, promote)
