"""Whether the person's prompts call for the multilingual model, and the offer of it."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import click

from memd.agents import TRANSCRIPT_FORMATS
from memd.cli.output import say
from memd.cli.setup.agent_settings import Plan
from memd.config import MULTILINGUAL_MODEL, Model, current_settings
from memd.core.text.language import is_foreign
from memd.sources.transcripts.containers import find_transcripts
from memd.sources.transcripts.position import Position
from memd.sources.transcripts.tail import read_new

SWITCH = f"`memd config set model.embedding {MULTILINGUAL_MODEL}`"
_FILES, _BATCHES, _FROM_EACH = 30, 2, 10  # a sample, so that a huge history doesn't hold setup up
_FEWEST, _FAIR_SHARE = 5, 0.25


def language_advice(folders: Iterable[Path]) -> str:
    """What to tell someone whose recent prompts the default model often can't read; otherwise empty."""
    if current_settings().model.embedding != Model().embedding:
        return ""  # they have chosen
    files = sorted((file for folder in folders for file in _transcripts(folder)), reverse=True)[:_FILES]
    prompts = list(chain.from_iterable(islice(_prompts(file), _FROM_EACH) for _, file in files))
    foreign = sum(map(is_foreign, prompts))
    if foreign < max(_FEWEST, _FAIR_SHARE * len(prompts)):
        return ""
    return f"{foreign} of {len(prompts)} recent prompts are not in English, so the model matches only their words"


def offer_multilingual_model(plan: Plan, folders: Iterable[Path], *, ask: bool) -> None:
    """Add the model to the plan if the person wants it. `--yes` is no consent to so large a download."""
    if not (advice := language_advice(folders)):
        return
    say(f"\n{advice}. A multilingual model also finds them by meaning.")
    say("It is a download of up to 500 MB, takes about 400 MB more memory, and finds less in English.")
    if ask and _wanted():
        plan.config.put(("model", "embedding"), MULTILINGUAL_MODEL, "use the multilingual model")
    else:
        say(f"To use it later: {SWITCH}")


def _wanted() -> bool:
    try:
        return click.confirm("Use it?")
    except click.Abort:
        if sys.stdin.isatty():
            raise
        return False  # a script gives no answer


def _transcripts(folder: Path) -> Iterator[tuple[float, Path]]:
    for file in find_transcripts(folder, TRANSCRIPT_FORMATS.values()):
        with suppress(OSError):
            yield file.stat().st_mtime, file


def _prompts(file: Path) -> Iterator[str]:
    with suppress(OSError):  # the daemon reports what it can't read
        for batch in islice(read_new(file, Position(), TRANSCRIPT_FORMATS), _BATCHES):
            yield from (said.text for said in batch.recorded.messages.values() if said.part in ("request", "follow-up"))
