"""Commands for the notes that a team shares through its repository."""

from typing import Any

import click

from memd.cli import output
from memd.cli.options import current_folder, json_option, project_option
from memd.cli.output import Answer, say
from memd.core.text.formatting import counted
from memd_client import Client


@click.command()
@click.argument("id")
@project_option("The repository, if not this one.")
@click.option("-y", "--yes", is_flag=True, help="Don't ask.")
@click.option("--dry-run", is_flag=True, help="Only show the file.")
@json_option
def share(yes: bool, dry_run: bool, **params: Any) -> None:
    """Write the note or lesson ID into the repository's .memd folder, for you to commit."""
    params["cwd"] = current_folder()
    if not (yes or dry_run):
        with Client() as client:
            draft = client.call("share", dry_run=True, **params)
        if draft["action"] != "unchanged":
            as_json = bool(click.get_current_context().meta.get("as_json"))
            say(draft["text"], err=as_json)
            say(f"{'Replace' if draft['action'] == 'updated' else 'Write'} {draft['path']}", err=as_json)
            click.confirm("Share it?", abort=True, err=as_json)
        params["if_version"] = draft["version"]
    output.call("share", lambda done: _show_shared(done, whole=yes or dry_run), dry_run=dry_run, **params)


def _show_shared(answer: Answer, *, whole: bool) -> None:
    if whole:
        say(answer["text"])
    if answer["action"] == "unchanged":
        say(f"{answer['path']} says this already.")
    elif answer["dry_run"]:
        say(f"{answer['path']} would be {answer['action']}.")
    else:
        say(f"{answer['action'].capitalize()} {answer['path']}. Commit it to share it.")


@click.command()
@click.argument("action", type=click.Choice(["list", "accept", "withdraw"]), default="list")
@project_option("The repository, if not this one.")
@json_option
def team(action: str, project: str | None) -> None:
    """List the repositories that offer team notes, or accept or withdraw this one's."""
    if action == "list":
        output.call("team", _show_repositories, cwd=current_folder())
    else:
        output.call("accept_team", _show_choice, project=project, cwd=current_folder(), withdraw=action == "withdraw")


def _show_repositories(answer: Answer) -> None:
    for repository in answer["repositories"]:
        say(described(repository))
    if not answer["repositories"]:
        say("No known repository offers team notes. `memd share ID` writes one.")


def _show_choice(repository: Answer) -> None:
    say(described(repository) if repository["accepted"] else f"{repository['project']}: no longer followed.")


def described(repository: Answer) -> str:
    notes = f"{counted(repository['files'], 'note')} in {repository['folder']}"
    if repository["accepted"]:
        return f"{repository['project']}: accepted, {notes}"
    return f"{repository['project']} offers {notes}; `memd team accept` there follows them"


COMMANDS = (share, team)
