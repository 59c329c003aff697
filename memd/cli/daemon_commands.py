"""Commands that run, inspect and stop the daemon."""

from collections.abc import Iterator
from typing import Any

import click
from click.shell_completion import get_completion_class

from memd.cli import output
from memd.cli.options import current_folder, json_option, store_options
from memd.cli.output import Answer, say
from memd.cli.pause_commands import pause_in_words
from memd.cli.progress import settle_with_progress
from memd.cli.team_commands import described
from memd.core.text.formatting import counted
from memd_client import socket_path
from memd_client.client import stop_daemon
from memd_client.launch import answers, is_forwarded

_MOST_NAMED = 5
_PROMPTS = "{prompts} seen, {fired} fired, {throttled} throttled, {characters} characters injected"


@click.command()
def serve() -> None:
    """Run the daemon in the foreground."""
    from memd.daemon.start import serve_or_exit

    serve_or_exit()


@click.command()
@store_options
def status(**params: Any) -> None:
    """Show counts, the state of the index and the model, and problems."""
    output.call("status", _show_status, cwd=current_folder(), **params)


def _show_status(report: Answer) -> None:
    counts, index, vitality = report["counts"], report["index"], report["vitality"]
    by_tag = ", ".join(f"{tag} {mean:.2f}" for tag, mean in list(vitality["mean_score_by_tag"].items())[:6])
    output.table(
        [
            ("daemon", f"memd {report['version']}, pid {report['pid']}, on {socket_path()}"),
            ("paused", pause_in_words(report) if report["paused"] else None),
            ("notes", f"{counts['notes']} in {report['brain_dir']}, with {counted(counts['links'], 'link')}"),
            ("messages", f"{counts['messages']} in {counted(counts['sessions'], 'session')}"),
            ("facts", counts["facts"]),
            ("documents", (counts["documents"] and counted(counts["documents"], "section")) or None),
            ("resources", counts["resources"] or None),
            *(("team notes", described(repository)) for repository in report.get("team", ())),
            ("archived", counts["archived"]),
            ("transcripts", ", ".join(report["transcripts"]) or "none watched; `memd setup` finds them"),
            ("prompts", _PROMPTS.format(**report["activity"])),
            ("use", "{reinforcements} reinforcements, {cross_domain_uses} across domains".format(**report["activity"])),
            ("strength", f"mean {vitality['mean_score']:.2f}, {counted(vitality['gc_candidates'], 'GC candidate')}"),
            ("by tag", by_tag),
            *_fading_rows(report["fading"]),
            ("index", f"{counted(index['passages'], 'passage')}, {index['pending']} not embedded yet"),
            ("model", "{name}: {state}".format(**report["model"])),
            ("reranker", "{name}: {state}".format(**report["reranker"])),
            ("problems", len(report["problems"]) or "none"),
        ]
    )
    output.problems(report["problems"])


def _fading_rows(fading: Answer) -> Iterator[tuple[str, str]]:
    for row, key, what in (
        ("fading", "soon", "will be archived unless used; `memd show ID` keeps one"),
        ("faded", "archived", "archived lately; `memd restore ID` brings one back"),
    ):
        if count := fading[f"{key}_count"]:
            yield row, f"{counted(count, 'note')} {what}"
            yield from (("", f"{note['id']}  {note['title']}") for note in fading[key][:_MOST_NAMED])
    if removed := fading["sessions_removed"]:
        yield "retention", f"{counted(removed, 'old session')} removed lately, except for digests and lessons"
    elif fading["near_message_limit"]:
        yield "retention", "near upkeep.max_messages; past it, old sessions keep only their digests and lessons"


@click.command()
@json_option
def settle() -> None:
    """Wait until everything on disk is indexed and embedded."""
    output.present(settle_with_progress(), _show_settled)


def _show_settled(answer: Answer) -> None:
    index, state = answer["index"], answer["model"]["state"]
    say(f"{index['embedded']} of {counted(index['passages'], 'passage')} embedded; the model is {state}.")


@click.command()
@json_option
def stop() -> None:
    """Stop the daemon, and wait until it has."""
    answer = stop_daemon(path := socket_path())
    elsewhere = not answer and (is_forwarded(path) or answers(path))
    idle = f"memd is not running on this machine; {path} is forwarded." if elsewhere else "memd is not running."
    output.present(answer, lambda _: say("Stopped." if answer else idle))


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the completion script for SHELL.

    \b
    bash, zsh:  eval "$(memd completion bash)"
    fish:       memd completion fish | source
    """
    script = get_completion_class(shell)
    assert script is not None
    click.echo(script(context.find_root().command, {}, "memd", "_MEMD_COMPLETE").source())


COMMANDS = (serve, status, settle, stop, completion)
