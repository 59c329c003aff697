"""The `ingest` command. It sends transcripts in batches, so that progress shows."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from memd.agents import TRANSCRIPT_FORMATS
from memd.cli import output
from memd.cli.options import project_option, store_options
from memd.cli.output import Answer, say
from memd.core.text.formatting import counted
from memd.sources.transcripts.containers import find_transcripts
from memd_client import Client

_BYTES_PER_CALL = 8_000_000


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True))
@project_option("File everything under this project.")
@store_options
def ingest(paths: tuple[str, ...], **params: Any) -> None:
    """Read the agents' transcripts and session files at PATHS.

    Folders are searched for .jsonl files and the agents' other histories. What was read before adds nothing.
    """
    from rich.console import Console
    from rich.progress import track

    files = [file for path in paths for file in _parts_of(Path(os.path.abspath(path)))]
    if not files:
        raise click.ClickException(f"no .jsonl files in {', '.join(paths)}; notes belong in the Brain folder")
    total: Answer = {}
    console = Console(stderr=True)
    with Client() as client:
        for batch in track(
            _batches(files), "Reading", console=console, transient=True, disable=not console.is_terminal
        ):
            for name, count in client.call("ingest", paths=batch, **params).items():
                total[name] = total[name] + count if name in total else count
    output.present(total, _show_ingested)
    if total["failed"]:
        sys.exit(1)


def _parts_of(path: Path) -> list[Path]:
    """A folder's files, to show progress by. It goes whole if the daemon would refuse the name of one."""
    files = find_transcripts(path, TRANSCRIPT_FORMATS.values()) if path.is_dir() else [path]
    return files if all(file.exists() and str(file).isprintable() for file in files) else [path]


def _batches(files: list[Path]) -> list[list[str]]:
    batches: list[list[str]] = []
    room = 0
    for file in files:
        if room <= 0:
            batches.append([])
            room = _BYTES_PER_CALL
        batches[-1].append(str(file))
        room -= max(10_000, file.stat().st_size if file.exists() else 0)
    return batches


def _show_ingested(total: Answer) -> None:
    output.problems(total["problems"])
    moved = f", {total['moved']} moved to the project" if total["moved"] else ""
    say(
        f"Read {counted(total['files'] - total['failed'], 'file')}: {counted(total['messages'], 'new message')}{moved}."
    )
    if total["messages"]:
        say("Words find them now; `memd settle` waits until their meaning does too.", dim=True)


COMMANDS = (ingest,)
