"""Claude Code's own memory folders, and which project each belongs to."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from memd.cli.setup.agents import Agent
from memd.sources import coerce
from memd.sources.brain import front_matter
from memd.sources.workspace import workspace_of

INDEX = "MEMORY.md"
_INDEX_LINE = re.compile(r"\s*(?:#.*|[-*] \[.*\]\([^)]+\.md\).*)?")
_LONGEST_SLUG = 200  # past this Claude Code adds a hash of its own


def slug_of(folder: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", folder)


def memory_folders(agent: Agent, also: list[str]) -> dict[Path, str | None]:
    """Each project's memory folder, whether or not it exists yet, with the folder that it is the memory of.

    A slug can't be decoded, so it is compared with the folders that transcripts and settings name, and `also`.
    """
    # Memory is filed under the repository's root, whichever folder the session began in.
    roots = {workspace_of(folder).root if _in_repository(folder) else folder for folder in set(_folders_named(agent))}
    paths = (path for folder in (*roots, *also) for path in (Path(folder), *Path(folder).parents))
    candidates = {slug_of(str(path)): str(path) for path in paths}
    found = {folder: candidates.get(folder.parent.name) for folder in sorted(agent.transcripts.glob("*/memory"))}
    return found | {agent.transcripts / slug_of(root) / "memory": root for root in roots if len(root) <= _LONGEST_SLUG}


def type_of(text: str) -> str:
    fields = front_matter.parse(text).fields
    return coerce.text(fields.get("type") or coerce.mapping(fields.get("metadata")).get("type")).lower()


def more_than_an_index(text: str) -> bool:
    """Older releases kept the memories themselves in MEMORY.md."""
    return not all(_INDEX_LINE.fullmatch(line) for line in text.splitlines())


def index_of(files: dict[str, str]) -> str:
    lines = []
    for name, text in sorted(files.items()):
        fields, body, _ = front_matter.parse(text)
        title = " ".join((coerce.text(fields.get("name") or fields.get("title")) or Path(name).stem).split())
        summary = coerce.text(fields.get("description")) or next(
            (line for line in body.splitlines() if line.strip()), ""
        )
        title, summary = title.replace("[", "(").replace("]", ")"), " ".join(summary.lstrip("# ").split())[:150]
        lines.append(f"- [{title}]({name}) — {summary}\n")
    return "".join(lines)


def _in_repository(folder: str) -> bool:
    return any((path / ".git").exists() for path in (Path(folder), *Path(folder).parents))


def _folders_named(agent: Agent) -> Iterator[str]:
    with suppress(OSError, ValueError, AttributeError, TypeError):
        yield from (
            folder for folder in json.loads(agent.mcp_file.read_bytes()).get("projects", {}) if folder.startswith("/")
        )
    for transcript in agent.transcripts.glob("*/*.jsonl"):
        with suppress(OSError), transcript.open("rb") as lines:
            for line in islice(lines, 50):
                with suppress(ValueError, AttributeError):
                    if (folder := json.loads(line).get("cwd")).startswith("/"):
                        yield folder
                        break
