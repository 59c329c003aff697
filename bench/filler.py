"""Real, distinct text to fill a large store: short pieces of the Python standard library, as session files."""

import json
import sysconfig
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

MESSAGES_PER_FILE = 50
_SHORTEST, _LONGEST = 100, 200  # characters; longer pieces would take an hour to embed
_FIRST_DAY = datetime(2025, 1, 1, tzinfo=UTC)
_TABLES = {"encodings", "pydoc_data"}  # generated, and thousands of near-copies


def session_files(folder, messages):
    """Files that hold about this many messages. A smaller request gives a prefix of a larger one."""
    paths = [folder / f"{number:05}.jsonl" for number in range(round(messages / MESSAGES_PER_FILE))]
    if not all(path.exists() for path in paths):
        folder.mkdir(parents=True, exist_ok=True)
        pieces = _distinct_pieces()
        for number, path in enumerate(paths):
            texts = list(islice(pieces, MESSAGES_PER_FILE))
            if len(texts) < MESSAGES_PER_FILE:
                raise RuntimeError(f"this Python has text for only {number * MESSAGES_PER_FILE} messages")
            path.write_text("".join(_line(number, turn, text) for turn, text in enumerate(texts)))
    return paths


def lines(folder, messages):
    return [json.loads(line) for path in session_files(folder, messages) for line in path.read_text().splitlines()]


def _line(session, turn, text):
    said = _FIRST_DAY + timedelta(hours=4 * session, minutes=turn)
    role = "assistant" if turn % 2 else "user"
    message = {"session": f"stdlib-{session}", "id": str(turn), "role": role, "time": said.isoformat(), "text": text}
    return json.dumps(message) + "\n"


def _distinct_pieces():
    seen = set()
    for path in _sources():
        piece = ""
        for line in path.read_text(errors="replace").splitlines():
            piece = " ".join([*piece.split(), *line.split()])
            if len(piece) >= _SHORTEST:
                piece = piece[:_LONGEST]
                is_text = sum(map(str.isalpha, piece)) > len(piece) / 2
                if is_text and piece not in seen:
                    seen.add(piece)
                    yield piece
                piece = ""


def _sources():
    """The library, then its tests. Some systems leave those out, so installed packages come last."""
    library = Path(sysconfig.get_path("stdlib"))
    own = [path for path in library.rglob("*.py") if not {"site-packages", *_TABLES} & set(path.parts)]
    yield from sorted(own, key=lambda path: ("test" in path.relative_to(library).parts, path))
    yield from sorted(Path(sysconfig.get_path("purelib")).rglob("*.py"))
