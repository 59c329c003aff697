"""`memd erase`."""

import sys

import click

from memd.cli import output
from memd.cli.options import store_options, text_from
from memd.cli.output import Answer, say
from memd.core.text.formatting import counted
from memd_client import Client


@click.command()
@click.argument("text", required=False)
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@click.option("-y", "--yes", is_flag=True, help="Don't ask.")
@store_options
def erase(text: str | None, dry_run: bool, yes: bool, namespace: str | None) -> None:
    """Erase one string, such as a secret, from everything that memd holds.

    Without TEXT it asks for the string and doesn't show it, which keeps it out of the shell's history.
    `-` reads it from standard input.
    """
    piped = text == "-" or (text is None and not sys.stdin.isatty())
    if piped:
        text = text_from(("-",))
    elif text is None:
        text = click.prompt("The string to erase", hide_input=True, err=True)
    if dry_run:
        output.call("erase_text", _show_plan, text=text, dry_run=True, namespace=namespace)
        return
    if not yes:
        with Client() as client:
            _show_plan(client.call("erase_text", text=text, dry_run=True, namespace=namespace), err=True)
        if piped:
            raise click.UsageError("nothing was erased: standard input held the string, so confirm with --yes")
        click.confirm("Erase it for good? All backups and the prompt log go too.", abort=True, err=True)
    output.call("erase_text", _show_erased, text=text, namespace=namespace)


def _show_plan(answer: Answer, err: bool = False) -> None:
    say("The string is in:" if answer["count"] else "No record holds the string.", err=err)
    for sort, count in answer.get("rows", {}).items():
        say(f"{sort}: {count}", indent=2, err=err)
    for path in answer.get("files", ()):
        say(path, indent=2, err=err)
    if "ids" in answer:
        say(f"Records: {' '.join(answer['ids'])}", err=err)
    show_leftovers(answer)


def _show_erased(answer: Answer) -> None:
    checked = "Some of it is left." if "left" in answer else "No file of memd's holds it now."
    say(f"Erased the string in {counted(answer['count'], 'place')}. {checked}")
    show_leftovers(answer)


def show_leftovers(answer: Answer) -> None:
    for label, key in (("Left in", "left"), ("Also in", "untouched")):
        for place in answer.get(key, ()):
            output.warn(f"{label} {place['path']}: {place['cause']}")


COMMANDS = (erase,)
