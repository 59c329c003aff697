"""Commands that connect agents and the service, check them, and remove them."""

import sys

import click

from memd.agents import AGENTS
from memd.cli import output
from memd.cli.options import json_option, store_options
from memd.cli.output import Answer, say
from memd.cli.setup import run, secret_scan
from memd.cli.setup import service as user_service
from memd.cli.setup.doctor import run_checks

_agents = click.argument("agents", metavar="[AGENT]...", nargs=-1, type=click.Choice(tuple(AGENTS)))
_dry_run = click.option("--dry-run", is_flag=True, help="Only say what would change.")
_yes = click.option("-y", "--yes", is_flag=True, help="Don't ask.")
_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


@click.command(epilog=f"The agents are {', '.join(AGENTS)}.")
@_agents
@click.option(
    "--memory-backend",
    type=click.Choice(["memd", "native"]),
    help="Import the agent's own memory and turn it off, or hand it back.",
)
@_dry_run
@_yes
def setup(agents: tuple[str, ...], memory_backend: str | None, dry_run: bool, yes: bool) -> None:
    """Connect your coding agents: hooks, tools and transcripts.

    Without AGENT, every one that is installed. It is safe to run again.
    """
    sys.exit(not run.set_up(agents, memory_backend, dry_run=dry_run, yes=yes))


@click.command()
@_agents
@_dry_run
@_yes
def uninstall(agents: tuple[str, ...], dry_run: bool, yes: bool) -> None:
    """Undo setup for AGENT, or for all agents and the service. Your data stays."""
    sys.exit(not run.uninstall(agents, dry_run=dry_run, yes=yes))


@click.command()
@click.option("--secrets", is_flag=True, help="Instead, scan what is stored for credentials, and offer to erase them.")
@click.option("-y", "--yes", is_flag=True, help="With --secrets: erase all that it finds, without asking.")
@store_options
def doctor(secrets: bool, yes: bool, namespace: str | None) -> None:
    """Check the daemon, the service and each agent's wiring, and name the fixes."""
    if secrets:
        sys.exit(not secret_scan.scan(namespace, yes=yes))
    if yes:
        raise click.UsageError("--yes goes with --secrets")
    findings = [finding._asdict() for finding in run_checks()]
    healthy = all(finding["state"] != "failed" for finding in findings)
    output.present({"ok": healthy, "findings": findings}, _show_findings)
    sys.exit(not healthy)


def _show_findings(answer: Answer) -> None:
    for finding in answer["findings"]:
        click.secho(f"{finding['state']:8}", fg=_COLOURS[finding["state"]], nl=False)
        say(f"{finding['check']}: {finding['detail']}")
        if finding["fix"]:
            say(f"fix: {finding['fix']}", indent=8)


@click.group()
def service() -> None:
    """Have systemd or launchd run the daemon, from login on."""


@service.command()
@click.option("--no-start", is_flag=True, help="Only write the files.")
def install(no_start: bool) -> None:
    """Write the service's files, and start it."""
    for path in user_service.install(start=not no_start):
        say(f"Wrote {path}")


@service.command("uninstall")
def uninstall_service() -> None:
    """Stop the service, and remove its files."""
    say("\n".join(f"Removed {path}" for path in user_service.uninstall()) or "No service is installed.")


@service.command()
@json_option
def status() -> None:
    """Say whether the service is installed and loaded."""
    output.present(user_service.state()._asdict(), _show_service)


def _show_service(state: Answer) -> None:
    if not state["files"]:
        say("No service is installed; clients start the daemon themselves.")
        return
    say(f"Installed, and {'' if state['loaded'] else 'not '}loaded by {state['manager']}: {', '.join(state['files'])}")
    if not state["current"]:
        output.warn("The files differ from this install's; `memd service install` renews them.")


COMMANDS = (setup, uninstall, doctor, service)
