"""`memd serve` that kills itself in the middle of an operation. Its arguments are the home, the aim and a seed.

A thread samples the others' stacks, so a kill is known to land inside an operation that is changing the
disk, and not in one that waits for a lock.
"""

import importlib
import mmap
import os
import random
import signal
import sys
import threading
import time
from functools import cache
from pathlib import Path

from memd.daemon.start import serve

# For each aim, a function that is on the stack meanwhile. Of two that are, the first here counts.
AIMS = {
    "start": "open_namespace",
    "erase": "erase_text",
    "import": "import_memory",
    "share": "share",
    "pause": "pause",
    "resume": "resume",
    "purge": "purge",
    "backup": "back_up",
    "summary": "_combine",
    "gc": "gc",
    "snapshot": "save_words",
    "vectors": "replace_vectors",
    "graph": "save_graph",
    "ingest": "read_all",
    "memory file": "memory_command",
    "restore": "restore",
    "forget": "forget",
    "update": "_rewrite",
    "remember": "remember",
}
_WRITING = ("disk.py", "backups.py", "archive.py", "json_files.py:update", "checksums.py", "vector_file.py")
_SAMPLES = dict.fromkeys(("start", "snapshot", "vectors", "graph", "pause", "resume", "share"), 3) | {"erase": 40}
_PATIENCE = 10.0  # seconds, after which any moment will do


@cache
def _facts(filename, name):
    """A function's name, whether it writes, and whether it does so itself while it is the innermost."""
    file = os.path.basename(filename)
    writes = name != "signature" and (file in _WRITING or f"{file}:{name}" in _WRITING)
    # `App.pause` is a break in long work, and not the method.
    return "" if file == "app.py" else name, writes, file == "database.py" and name in ("write", "scrub")


def doing(frame):
    """The aim that this thread is writing for, if any."""
    names, writes = set(), _facts(frame.f_code.co_filename, frame.f_code.co_name)[2]
    while frame:
        name, its, _ = _facts(frame.f_code.co_filename, frame.f_code.co_name)
        names.add(name)
        writes |= its
        frame = frame.f_back
    aim = next((aim for aim, name in AIMS.items() if name in names), None)
    return aim if writes or aim == "start" else None


def kill_during(aim, seed, armed):
    chance = random.Random(seed)
    with armed.with_name("landed").open("r+b") as file:
        landed = mmap.mmap(file.fileno(), 0)  # writing to a file would let the other threads run on
    while aim != "start" and not armed.exists():
        time.sleep(0.005)
    # Counting samples spreads the kills over the operation's steps.
    left = chance.randint(1, _SAMPLES.get(aim, 12))
    give_up = time.monotonic() + _PATIENCE
    while True:
        time.sleep(chance.uniform(0, 0.002))
        inside = set(map(doing, sys._current_frames().values()))
        left -= aim in inside
        if not left or time.monotonic() > give_up:
            landed.write(("elsewhere" if left else aim).encode())
            os.kill(os.getpid(), signal.SIGKILL)


def main(home, aim, seed):
    if aim:
        threading.Thread(target=kill_during, args=(aim, seed, home / "armed"), daemon=True).start()
    sys.path.append(str(Path(__file__).parents[3]))
    importlib.import_module("tests.support.small_limits")
    serve(lambda: float((home / "clock").read_text()))


if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    import memd.daemon.main  # noqa: F401  (before the sampling begins)

    main(Path(sys.argv[1]), sys.argv[2], float(sys.argv[3]))
