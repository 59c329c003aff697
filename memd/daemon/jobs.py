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
    def __init__(
        self,
        memory: App,
        name: str,
        work: Callable[[], object],
        interval: float | None = None,
        then: Callable[[], None] = lambda: None,
        gather_for: float = 0.0,
    ) -> None:
        """`work` returns something true while there is more to do. `then` runs after each time.

        Once woken, it waits `gather_for` seconds, so that one run serves several wakings.
        """
        self._memory = memory
        self._name = name
        self._work = work
        self._interval = interval
        self._then = then
        self._gather_for = gather_for
        self._woken = anyio.Event()

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        problems = self._memory.own.problems
        while not self._memory.stopping.is_set():
            self._woken = anyio.Event()
            try:
                more = await anyio.to_thread.run_sync(self._work)
            except Exception as error:
                if self._memory.stopping.is_set():
                    return
                if f"chore {self._name}" not in problems:
                    log.error("background work failed", work=self._name, **describe_failure(error))
                cause = f"{self._name} failed and will be tried again: {disk.cause(error)}"
                problems[f"chore {self._name}"] = [Problem(str(self._memory.paths.data), cause)]
                await anyio.sleep(_PAUSE_AFTER_FAILURE)
                continue
            problems.pop(f"chore {self._name}", None)
            self._then()
            if not more:
                with anyio.move_on_after(self._interval):
                    await self._woken.wait()
                await anyio.sleep(self._gather_for)
