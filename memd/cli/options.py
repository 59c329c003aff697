"""Options that several commands share."""

import os
import sys
import time
from collections.abc import Callable
from typing import get_args

import click
from dateutil.tz import tzlocal

from memd.core.errors import MemdError
from memd.core.kinds import Kind
from memd.core.text.decoding import decode_text
from memd.core.text.moments import moment

Command = Callable[..., None]
Decorator = Callable[[Command], Command]


def _note_json(context: click.Context, _: click.Parameter, value: bool) -> None:
    context.meta["as_json"] = value or context.meta.get("as_json", False)


def _project(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    is_folder = value is not None and (value in (".", "..") or value.startswith(("./", "../", "/", "~")))
    return os.path.abspath(os.path.expanduser(value)) if value and is_folder else value


def _tags(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str]:
    return [tag.strip() for value in values for tag in value.split(",") if tag.strip()]


class Moment(click.ParamType):  # type: ignore[type-arg]
    """An option's time, given as a date, an age such as `7d` or a period such as `yesterday`."""

    name = "when"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            return moment(value, time.time(), tzlocal())
        except MemdError as error:
            raise click.BadParameter(error.message, ctx, param) from None


def project_option(help_text: str) -> Decorator:
    return click.option(
        "-p", "--project", callback=_project, help=f"{help_text} A name, a key, or a folder such as `.`."
    )


def tag_option(help_text: str) -> Decorator:
    return click.option("-t", "--tag", "tags", multiple=True, callback=_tags, help=f"{help_text} Repeatable.")


json_option = click.option(
    "--json", is_flag=True, expose_value=False, callback=_note_json, help="Print the daemon's answer as JSON."
)
namespace_option = click.option("--namespace", help="A separate store, instead of your own.")
session_option = click.option("--session", help="The agent session that is reading, so that it isn't sent this again.")
_KINDS = get_args(Kind)


def store_options(command: Command) -> Command:
    """Add `--namespace` and `--json`."""
    return namespace_option(json_option(command))


def filter_options(command: Command) -> Command:
    for option in (
        namespace_option,
        click.option("--archived", is_flag=True, help="Archived records instead of live ones."),
        click.option("--until", type=Moment(), help="Only records before this date or age."),
        click.option("--since", type=Moment(), help="Only records from this date or age on, such as 7d."),
        tag_option("Only notes with this tag."),
        click.option("-k", "--kind", multiple=True, type=click.Choice(_KINDS), help="Only this kind. Repeatable."),
    ):
        command = option(command)
    return command


def text_from(words: tuple[str, ...]) -> str:
    """The arguments as one text; `-` reads standard input."""
    if words == ("-",):
        return decode_text(sys.stdin.buffer.read())
    return " ".join(words)


def current_folder() -> str | None:
    try:
        return os.getcwd()
    except OSError:
        return None
