"""Recovery of a damaged database: a sound one takes its place, and it is kept in `damaged/` with a report.

The new one is made in a scratch folder. Renaming that folder into `damaged/` is the point of no return,
and `finish` does the rest, also after a crash.
"""

import os
import shutil
import sqlite3
import time
from contextlib import closing
from itertools import count
from pathlib import Path

from memd import disk
from memd.core.errors import MemdError
from memd.core.kinds import KINDS
from memd.store import backups, choices, connections, integrity, mentions, resources, wal
from memd.store.salvage import salvage
from memd.store.schema import MIGRATIONS

RESTORED = "restored"  # a choice that is true until the transcripts have been read again
REPORT = "report.txt"
_SET_ASIDE, _SCRATCH, _NEW = "damaged", "restoring", "restored.db"
# What was made from them may be among the lost rows, and reading anything twice adds nothing.
_READ_SOURCES_AGAIN = f"""
    UPDATE transcripts SET position = '{{}}';
    UPDATE documents SET seen = '';
    DELETE FROM choices WHERE name = '{mentions.PROGRESS}' OR name GLOB '{resources.PROGRESS_ON}*';
    DELETE FROM snapshot;
"""
_FROM_MESSAGES = ", ".join(f"'{name}'" for name, kind in KINDS.items() if kind.follows_message)
# Tables may come from different times. A fact without its message could be neither forgotten nor purged.
_FOLLOW_MESSAGES = f"""
    DELETE FROM extracts WHERE kind IN ({_FROM_MESSAGES}) AND source NOT IN (SELECT id FROM messages);
    DELETE FROM mentions WHERE message NOT IN (SELECT id FROM messages);
    UPDATE extracts SET (project, archived) = (SELECT project, archived FROM messages WHERE id = source)
    WHERE kind IN ({_FROM_MESSAGES});
"""


def is_lost(path: Path) -> bool:
    """Whether the database is gone, though what lies beside it shows that there was one."""
    return not os.path.lexists(path) and (connections.wal_of(path).exists() or bool(backups.newest_first(path)))


def restore(path: Path, cause: str, now: float) -> Path:
    """Replace a damaged database. Returns the folder that now holds the damaged files. Nothing may have `path` open."""
    scratch = path.parent / _SCRATCH
    try:
        disk.remove(scratch)
        disk.make_folder(scratch / "copy")
        report = f"On {_when(now)} {path.name} was found damaged: {cause}. {_rebuild(path, scratch)}\n"
        disk.remove(scratch / "copy")
        disk.write_atomically(scratch / REPORT, report.encode())
        stamp = time.strftime("%Y-%m-%d-%H%M%S", time.gmtime(now))
        folders = (path.parent / _SET_ASIDE / (f"{stamp}-{number}" if number > 1 else stamp) for number in count(1))
        disk.move(scratch, folder := next(folder for folder in folders if not os.path.lexists(folder)))
    except (OSError, sqlite3.Error) as error:
        shutil.rmtree(scratch, ignore_errors=True)
        raise MemdError(
            "storage",
            f"{path} is damaged ({cause}) and was left as it is, since it can't be restored: {disk.cause(error)}",
        ) from None
    finish(path)
    return folder


def finish(path: Path) -> None:
    for new in (path.parent / _SET_ASIDE).glob(f"*/{_NEW}"):
        for file in [path] if path.is_symlink() else [*connections.companions(path), path]:
            if os.path.lexists(file):
                disk.move(file, new.with_name(file.name))
        disk.move(new, path)
    shutil.rmtree(path.parent / _SCRATCH, ignore_errors=True)


def set_aside(data: Path) -> list[Path]:
    """A folder for each time that the database in `data` was restored, the oldest first."""
    return sorted(folder for folder in (data / _SET_ASIDE).glob("*") if folder.is_dir())


def files_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("memd.db*"))


def discard_files(folder: Path) -> None:
    """Delete the damaged files in `folder`. The report stays, since it quotes nothing."""
    for file in files_in(folder):
        disk.remove(file)
    disk.sync(folder)


def _rebuild(path: Path, scratch: Path) -> str:
    """Build a sound database in `scratch`. Returns what the new database was made from, and what it may lack."""
    new = scratch / _NEW
    backup = next((backup for backup in backups.newest_first(path) if _copy_if_sound(backup, new)), None)
    if not backup:
        new.write_bytes(b"")
    with closing(connections.connect(new)) as target:
        connections.refuse_newer(target, MIGRATIONS)
        target.execute("PRAGMA journal_mode=MEMORY")
        connections.migrate(target, MIGRATIONS)
        broken_log = wal.hides_commits(connections.wal_of(path))
        partial = salvage(path, target, scratch / "copy", outdated=broken_log)
        everything = len(partial) == len(integrity.tables(target))
        target.executescript(_FOLLOW_MESSAGES + _READ_SOURCES_AGAIN)
        choices.save(target, RESTORED, True)
    disk.sync(new)
    if not partial:
        return "Every row could still be read, so nothing is known to be missing."
    what = "messages, versions, usage and all else that it held" if everything else f"rows of {', '.join(partial)}"
    if backup:
        made = f"It was restored from {backup.name} of {_when(backup.stat().st_mtime)}, and what could still be read."
        missing = f"Changes since then may be missing: {what}."
    else:
        made = "With no sound backup, it was begun afresh with what could still be read."
        missing = f"May be missing: {what}."
    return f"{made} {missing} Transcripts that still exist are read again. The notes' files were not touched."


def _copy_if_sound(backup: Path, new: Path) -> bool:
    if not backup.is_file() or integrity.at_a_glance(backup):
        return False
    shutil.copyfile(backup, new)
    sound = not integrity.find(new)
    for file in connections.companions(new):
        file.unlink(missing_ok=True)
    return sound


def _when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(seconds))
