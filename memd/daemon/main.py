"""The daemon's life: claim the home, open the stores, serve, and shut down cleanly."""

import os
import resource
import signal
import socket
import sqlite3
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import anyio
import structlog

from memd import __version__
from memd.config import Paths, Settings
from memd.core.errors import MemdError
from memd.core.model import Clock
from memd.daemon import instance, logs, malloc, systemd
from memd.daemon.background import Background
from memd.daemon.jobs import Job
from memd.daemon.server import Server
from memd.engine.app import App
from memd.engine.upkeep.store_monitor import StoreMonitor
from memd.state import startup
from memd_client import version

log = structlog.get_logger()

_LOOK_AT_INSTALL = 30.0  # seconds
_LOOK_AT_STORES = 5.0
_PAUSE_AFTER_FAILED_RESTORE = 600.0


def run(settings: Settings, paths: Paths, socket_path: Path, handed_over: socket.socket | None, clock: Clock) -> None:
    """Serve until told to stop. The caller has claimed the home."""
    logs.configure(settings.log.level)
    _prepare_process()
    app, restore_after = App(settings, paths, clock), 0.0
    # A socket that was handed over is the service manager's, and outlives the daemon.
    with handed_over or instance.listening(socket_path) as listener:
        log.info("listening", version=__version__, pid=os.getpid(), socket=str(socket_path))
        while True:
            app.socket = socket_path
            damaged = anyio.run(_serve, app, listener.dup(), restore_after)
            if not damaged:
                break
            # All that is in memory came from the old database. Callers wait in the socket's queue meanwhile.
            _close(app)
            del app
            for data in damaged:
                if not _restored(data, clock()):
                    restore_after = time.monotonic() + _PAUSE_AFTER_FAILED_RESTORE
            app = App(settings, paths, clock)
    _close(app)
    log.info("stopped")


def _close(app: App) -> None:
    for namespace in app.open_namespaces():
        try:
            namespace.flush()
            namespace.indexer.save()
        except (sqlite3.Error, MemdError) as error:
            log.error("the latest usage or the index could not be saved", **logs.describe_failure(error))
        namespace.database.close()


def _restored(data: Path, now: float) -> bool:
    try:
        return startup.restore_if_damaged(data, now)
    except MemdError as error:
        log.error("a damaged database could not be restored", **logs.describe_failure(error))
        return False


def _prepare_process() -> None:
    # A request gives up the interpreter's lock at every array operation, and by default would wait
    # 5 ms each time to get it back from background work.
    sys.setswitchinterval(0.0002)
    malloc.use_few_arenas()
    malloc.map_large_blocks()
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):  # each open namespace takes a few
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(10_000, hard % 2**63)), hard))


async def _leave_when_upgraded(shut_down: Callable[[], None]) -> None:
    """Stop after an upgrade, so that old and new code never run together. The next client starts the new."""
    installed = Path(version.__file__)
    at_start = installed.stat()
    with suppress(OSError):
        while (now := installed.stat()).st_mtime_ns == at_start.st_mtime_ns and now.st_ino == at_start.st_ino:
            await anyio.sleep(_LOOK_AT_INSTALL)
    log.info("memd was upgraded or removed")
    shut_down()


async def _serve(app: App, listener: socket.socket, restore_after: float) -> list[Path]:
    """Serve, and return the data folders to restore before that goes on; none when the daemon is to stop."""
    background, monitor = Background(app), StoreMonitor(app)
    tasks = anyio.create_task_group()
    to_restore: list[Path] = []

    def leave() -> None:
        app.stopping.set()
        background.stop()
        tasks.cancel_scope.cancel()

    def shut_down() -> None:
        systemd.notify("STOPPING=1")
        to_restore.clear()
        leave()

    def after_monitoring() -> None:
        if (damaged := monitor.restorable()) and time.monotonic() > restore_after and not app.stopping.is_set():
            to_restore.extend(damaged)
            leave()
        elif monitor.left_work:
            background.after_call(True)

    monitoring = Job(app, "looking after the stores", monitor.look, _LOOK_AT_STORES, after_monitoring, gather_for=0.2)

    def after_call(records_may_have_changed: bool) -> None:
        if app.stopping.is_set() and not to_restore:
            shut_down()
        background.after_call(records_may_have_changed)
        if records_may_have_changed or monitor.is_needed():
            monitoring.wake()

    with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
        await anyio.to_thread.run_sync(monitor.report)  # so that the very first status has it
        async with tasks:
            background.start(tasks)
            tasks.start_soon(monitoring.run)
            tasks.start_soon(Server(app, after_call).serve, listener)
            tasks.start_soon(systemd.feed_watchdog, lambda: app.own.index.tally())
            tasks.start_soon(_leave_when_upgraded, shut_down)
            systemd.notify("READY=1")
            await anext(signals)
            shut_down()
    return to_restore
