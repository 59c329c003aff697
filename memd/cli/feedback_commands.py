"""Commands that explain and steer auto-recall."""

from typing import Any, get_args

import click

from memd.cli import output
from memd.cli.options import current_folder, json_option, project_option
from memd.cli.output import Answer, say
from memd.config import Mode
from memd.core.text.formatting import counted

_REASONS = {
    "surfaced": "records were surfaced",
    "silent": "silent mode, so matches were only reinforced",
    "no_match": "nothing was relevant enough",
    "no_trigger": "nothing in it to search for",
    "already_delivered": "the agent already has what matches",
    "cooldown": "held back by the cooldown",
    "late": "the answer came after the hook's deadline",
}


@click.command()
@click.option("-n", "--limit", type=click.IntRange(1, 500), default=3, show_default=True, help="How many prompts.")
@click.option("--session", help="Only this session's.")
@project_option("Only this project's.")
@click.option("--blocks", is_flag=True, help="Also print what was injected.")
@json_option
def why(blocks: bool, **params: Any) -> None:
    """Explain the last prompts: what was considered, shown or held back."""
    output.call("why", lambda answer: _show_why(answer, blocks=blocks), cwd=current_folder(), **params)


def _show_why(answer: Answer, *, blocks: bool) -> None:
    for prompt in reversed(answer["prompts"]):
        facts = (output.moment(prompt["time"]), prompt.get("project"), prompt["session"])
        say(" · ".join(filter(None, facts)), dim=True)
        say(f"> {prompt['prompt']}", bold=True)
        outcome = (
            f"{_REASONS.get(prompt['reason'], prompt['reason'])}; {counted(prompt['chars'], 'character')} injected"
        )
        say(f"{prompt['trigger']}: {outcome}" if "trigger" in prompt else outcome, indent=2)
        if "gate" in prompt:
            say(prompt["gate"], indent=2)
        for found in prompt["considered"]:
            line = f"{found['relevance']:4.0%}  {found['id']}  {found['outcome']}: {found.get('label', '(gone)')}"
            say(line, indent=2, dim=found["outcome"] not in ("shown", "offered", "pointed to"))
        if blocks and "block" in prompt:
            say(prompt["block"], indent=2)
        say()
    say("`memd unhelpful ID` makes a record come up less." if answer["prompts"] else "No prompts yet.", dim=True)


@click.command()
@click.argument("id")
@click.option("--prompt", help="Left out, the last prompt that it came up for.")
@click.option("--undo", is_flag=True, help="Take back its marks; with --prompt, only that one.")
@json_option
def unhelpful(**params: Any) -> None:
    """Make the record ID come up less for prompts like the one it came up for."""
    undone = "no longer marked" + " for that prompt" * bool(params["prompt"])
    done = undone if params["undo"] else "will come up less for such prompts"
    output.call("mark_unhelpful", lambda answer: say(f"{answer['id']}: {done}."), **params)


@click.command()
@click.argument("id")
@click.option("--undo", is_flag=True, help="Take the mark back.")
@json_option
def outdated(**params: Any) -> None:
    """Mark the turn of the message ID as wrong or no longer true."""
    done = "holds again" if params["undo"] else "is marked as outdated, and no agent gets it unasked"
    output.call("mark_outdated", lambda answer: say(f"The turn {answer['turn']} {done}."), **params)


@click.command("auto-recall")
@click.option("--on/--off", "enabled", default=None, help="Turn it on or off.")
@click.option("--mode", type=click.Choice(get_args(Mode)), help="What the agent gets.")
@click.option("--threshold", "relevance_threshold", type=click.FloatRange(0, 1), help="The least relevance shown.")
@click.option("--max-results", type=int, help="The most records for one prompt.")
@click.option("--min-interval", type=float, metavar="SECONDS", help="The cooldown.")
@click.option(
    "--strict/--no-strict", "strict_cooldown", default=None, help="Let the cooldown hold back new topics too."
)
@click.option("--max-chars", type=int, help="The size limit of a block.")
@click.option("--reset", is_flag=True, help="Go back to config.toml and the environment.")
@json_option
def auto_recall(**params: Any) -> None:
    """Show auto-recall's settings, or change them, at once and across restarts."""
    output.call("configure_auto_recall", _show_settings, **params)


def _show_settings(answer: Answer) -> None:
    overridden = answer.pop("overridden")
    output.table((name, f"{value}{'  (set here)' * (name in overridden)}") for name, value in answer.items())


COMMANDS = (why, unhelpful, outdated, auto_recall)
