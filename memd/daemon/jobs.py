"""Background work that runs when woken or on a timer, in a thread, and outlives its own failures."""

from collections.abc import Callable

import anyio
import structlog

from memd import disk
from memd.core.model import Problem
from memd.daemon.logs import describe_failure
from memd.engine.app import App

log = structlog.get_logger()

_PAUSE_AFTER_FAILURE = 2.0


class Job:
    """One piece of background work."""

    def __init__(
        self,
        app: App,
        name: str,
        work: Callable[[], object],
        interval: float | None = None,
        then: Callable[[], None] = lambda: None,
        gather_for: float = 0.0,
    ) -> None:
        """`work` returns something true while there is more to do. `then` runs after each time.

        Once woken, it waits `gather_for` seconds, so that one run serves several wakings.
        """
        self._app = app
        self._name = name
        self._work = work
        self._interval = interval
        self._then = then
        self._gather_for = gather_for
        self._woken = anyio.Event()

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        own, source = self._app.own, f"job {self._name}"
        while not self._app.stopping.is_set():
            self._woken = anyio.Event()
            try:
                more = await anyio.to_thread.run_sync(self._work)
            except Exception as error:
                if self._app.stopping.is_set():
                    return
                if source not in own.problems:
                    log.error("background work failed", work=self._name, **describe_failure(error))
                cause = f"{self._name} failed and will be tried again: {disk.cause(error)}"
                own.report(source, [Problem(str(own.folder), cause)])
                await anyio.sleep(_PAUSE_AFTER_FAILURE)
                continue
            own.report(source, [])
            self._then()
            if not more:
                with anyio.move_on_after(self._interval):
                    await self._woken.wait()
                await anyio.sleep(self._gather_for)
