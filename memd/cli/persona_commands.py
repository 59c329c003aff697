"""Commands for the kinds of note that are fetched by name: rules, the voice, traits, colleagues and topics."""

from typing import Any

import click

from memd.cli import output
from memd.cli.options import current_folder, json_option, project_option, session_option, text_from
from memd.cli.output import Answer, say
from memd.cli.record_commands import show_remembered

_holds_in = project_option("Left out, it holds everywhere.")
_read_in = project_option("Left out, this folder's.")


def _keep(kind: str, text: tuple[str, ...], **params: Any) -> None:
    output.call("remember", show_remembered, kind=kind, text=text_from(text), **params)


@click.command()
@click.argument("title")
@click.argument("text", nargs=-1, required=True)
@_holds_in
@json_option
def rule(text: tuple[str, ...], **params: Any) -> None:
    """Set the rule TITLE. Agents are told its title when it may apply."""
    _keep("rule", text, **params)


@click.command()
@click.argument("names", nargs=-1)
@_read_in
@session_option
@json_option
def rules(**params: Any) -> None:
    """Print the rules that hold here, or those with these NAMES."""
    output.call("get_rules", _show_rules, cwd=current_folder(), **params)


def _show_rules(answer: Answer) -> None:
    for found in answer["rules"]:
        _show_titled(found)
    if not answer["rules"]:
        say("No rule holds here. `memd rule TITLE TEXT` sets one.")


@click.command()
@click.argument("text", nargs=-1, required=True)
@_holds_in
@json_option
def voice(text: tuple[str, ...], **params: Any) -> None:
    """Say how you want agents to write."""
    _keep("voice", text, **params)


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--about", metavar="NAME", help="A colleague; left out, you.")
@_holds_in
@json_option
def trait(text: tuple[str, ...], **params: Any) -> None:
    """Add something that agents should know about you, or about a colleague."""
    _keep("trait", text, **params)


@click.command()
@click.argument("about", metavar="NAME")
@click.argument("text", nargs=-1, required=True)
@_holds_in
@json_option
def colleague(text: tuple[str, ...], **params: Any) -> None:
    """Say who NAME is. Agents are told when a prompt names them."""
    _keep("colleague", text, **params)


@click.command()
@click.argument("name", required=False)
@_read_in
@session_option
@json_option
def persona(**params: Any) -> None:
    """Print your voice and traits, or those of the colleague NAME."""
    output.call("get_persona", _show_persona, cwd=current_folder(), **params)


def _show_persona(answer: Answer) -> None:
    for heading, note in ((answer.get("name"), answer.get("who")), ("Voice", answer.get("voice"))):
        if note:
            say(f"{heading} · {note['id']}", bold=True)
            say(note["text"], indent=2)
    say("Traits" if answer["traits"] else "No traits. `memd trait TEXT` adds one.", bold=bool(answer["traits"]))
    for note in answer["traits"]:
        say(f"{note['id']}  {note['text']}", indent=2)
    if "colleagues" in answer:
        say(f"Colleagues: {', '.join(answer['colleagues'])}")


@click.command()
@click.argument("title", required=False)
@click.argument("text", nargs=-1)
@project_option("Left out, a new topic is global, and this folder's are read.")
@session_option
@json_option
def topic(title: str | None, text: tuple[str, ...], project: str | None, session: str | None) -> None:
    """Set the topic TITLE to TEXT, or print it, or list all topics."""
    if text and not session:
        _keep("topic", text, title=title, project=project)
    else:  # a session only reads, so a title that its agent left unquoted overwrites nothing
        name = title and " ".join((title, *text))
        output.call("get_topic", _show_topic, name=name, project=project, session=session, cwd=current_folder())


def _show_topic(answer: Answer) -> None:
    if "topic" not in answer:
        say("\n".join(answer["titles"]) or "No topics here. `memd topic TITLE TEXT` sets one.")
        return
    _show_titled(answer["topic"])
    for note in answer.get("notes", ()):
        say(f"{note['id']}  {note['title']}", indent=2, dim=True)


def _show_titled(note: Answer) -> None:
    say(f"{note['title']} · {note['id']} · {note.get('project', 'global')}", bold=True)
    say(note["text"], indent=2)


COMMANDS = (rule, rules, voice, trait, colleague, persona, topic)
