"""The cheap first steps of `memd serve`, so that a daemon that isn't needed exits before loading a library."""

import os
import sys
import time
from pathlib import Path

from memd import disk
from memd.config import current_settings, paths_for
from memd.core.errors import MemdError
from memd.core.model import Clock
from memd.daemon import instance, systemd
from memd_client import locations
from memd_client.launch import ALREADY_RUNNING


def serve_or_exit() -> None:
    try:
        serve()
    except MemdError as error:
        print(f"memd: {error.message}", file=sys.stderr)
        sys.exit(ALREADY_RUNNING if isinstance(error, instance.AlreadyRunning) else 1)
    except OSError as error:
        sys.exit(f"memd: {disk.cause(error)}: {error.filename or locations.socket_path()}")


def serve(clock: Clock = time.time) -> None:
    os.umask(0o077)
    settings = current_settings()
    paths, handed_over = paths_for(settings), systemd.activated_socket()
    socket_path = Path(handed_over.getsockname() if handed_over else locations.socket_path())
    instance.claim(paths.data, socket_path)
    # The arrays are small, and a pool of spinning threads would only compete with the model's.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.chdir("/")  # or it would pin the folder of whichever client started it

    sys.modules.setdefault("rich", None)  # type: ignore[arg-type]  # structlog would load its 7 MB, and never use it
    from memd.daemon.main import run

    run(settings, paths, socket_path, handed_over, clock)
