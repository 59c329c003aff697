"""The histories that are one file each. They lie among much else, so their folders are not watched."""

from collections.abc import Collection, Iterable
from pathlib import Path

from memd import disk
from memd.sources.transcripts.databases import is_database, log_of
from memd.sources.transcripts.formats import TranscriptFormat


def is_history_file(path: Path, formats: Iterable[TranscriptFormat]) -> bool:
    return any(known.history_file and path.match(known.history_file) for known in formats)


def names_in_projects(places: Collection[Path], formats: Iterable[TranscriptFormat]) -> list[str]:
    """The files that these places in `sources.transcripts` ask to have read in every project."""
    return [known.history_file for known in formats if any(known.in_projects == place.name != "" for place in places)]


def signature_of(path: Path) -> tuple[int, ...] | None:
    """What tells that a transcript is unchanged, its log included; None if nothing does yet. Raises OSError."""
    own = disk.signature(path.stat())
    if own is None or not is_database(path):
        return own
    try:
        logged = disk.signature(status := log_of(path).stat())
    except FileNotFoundError:
        return own
    # Without its change time, which a reader that runs as root moves by opening the log.
    return logged and (*own, status.st_ino, status.st_size, status.st_mtime_ns)
