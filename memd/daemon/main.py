"""The daemon's life: claim the home, open the stores, serve, and shut down cleanly."""

import os
import resource
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

import anyio
import structlog

from memd import __version__
from memd.config import Paths, Settings
from memd.core.model import Clock
from memd.daemon import instance, logs
from memd.daemon.background import Background
from memd.daemon.server import Server
from memd.engine import indexing
from memd.engine.memory import Memory

log = structlog.get_logger()


def run(settings: Settings, paths: Paths, socket_path: Path, clock: Clock) -> None:
    """The caller has claimed the home."""
    logs.configure(settings.log.level)
    _prepare_process()
    memory = Memory(settings, paths, clock)
    with instance.listening(socket_path) as listener:
        log.info("listening", version=__version__, pid=os.getpid(), socket=str(socket_path))
        anyio.run(_serve, memory, listener)
    for space in memory.open_spaces():
        space.flush()
        indexing.save(space)
        space.database.close()
    log.info("stopped")


def _prepare_process() -> None:
    # A request gives up the interpreter's lock at every array operation, and by default would wait
    # 5 ms each time to get it back from background work.
    sys.setswitchinterval(0.0002)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):  # each open namespace takes a few
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(10_000, hard % 2**63)), hard))


async def _serve(memory: Memory, listener: socket.socket) -> None:
    background = Background(memory)
    tasks = anyio.create_task_group()

    def shut_down() -> None:
        memory.stopping.set()
        background.stop()
        tasks.cancel_scope.cancel()

    def after_call(records_may_have_changed: bool) -> None:
        if memory.stopping.is_set():
            shut_down()
        background.after_call(records_may_have_changed)

    with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
        async with tasks:
            background.start(tasks)
            tasks.start_soon(Server(memory, after_call).serve, listener)
            await anext(signals)
            shut_down()
