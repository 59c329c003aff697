"""The daemon's life: claim the home, open the stores, serve, and shut down cleanly."""

import os
import resource
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import anyio
import structlog

from memd import __version__
from memd.config import Paths, Settings
from memd.core.model import Clock
from memd.daemon import heap, instance, logs, supervisor
from memd.daemon.background import Background
from memd.daemon.server import Server
from memd.engine import indexing
from memd.engine.memory import Memory
from memd_client import version

log = structlog.get_logger()

_LOOK_AT_INSTALL = 30.0  # seconds


def run(settings: Settings, paths: Paths, socket_path: Path, handed_over: socket.socket | None, clock: Clock) -> None:
    """The caller has claimed the home."""
    logs.configure(settings.log.level)
    _prepare_process()
    memory = Memory(settings, paths, clock)
    memory.socket = socket_path
    # A socket that was handed over is the service manager's, and outlives the daemon.
    with handed_over or instance.listening(socket_path) as listener:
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
    heap.use_few_arenas()
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):  # each open namespace takes a few
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(10_000, hard % 2**63)), hard))


async def _leave_when_upgraded(shut_down: Callable[[], None]) -> None:
    """Half of the old code and half of the new must not run together. The next client starts the new."""
    installed = Path(version.__file__)
    at_start = installed.stat()
    with suppress(OSError):
        while (now := installed.stat()).st_mtime_ns == at_start.st_mtime_ns and now.st_ino == at_start.st_ino:
            await anyio.sleep(_LOOK_AT_INSTALL)
    log.info("memd was upgraded or removed")
    shut_down()


async def _serve(memory: Memory, listener: socket.socket) -> None:
    background = Background(memory)
    tasks = anyio.create_task_group()

    def shut_down() -> None:
        supervisor.notify("STOPPING=1")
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
            tasks.start_soon(supervisor.feed_watchdog, lambda: memory.own.index.tally())
            tasks.start_soon(_leave_when_upgraded, shut_down)
            supervisor.notify("READY=1")
            await anext(signals)
            shut_down()
