"""The cheap first steps of `memd serve`, so that a daemon that isn't needed exits before loading a library."""

import os
import time
from pathlib import Path

from memd.config import current_settings, paths_for
from memd.core.model import Clock
from memd.daemon import instance, systemd
from memd_client import locations


def serve(clock: Clock = time.time) -> None:
    os.umask(0o077)
    settings = current_settings()
    paths, handed_over = paths_for(settings), systemd.activated_socket()
    socket_path = Path(handed_over.getsockname() if handed_over else locations.socket_path())
    instance.claim(paths.data, socket_path)
    # The arrays are small, and a pool of spinning threads would only compete with the model's.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.chdir("/")  # or it would pin the folder of whichever client started it

    from memd.daemon.main import run

    run(settings, paths, socket_path, handed_over, clock)
