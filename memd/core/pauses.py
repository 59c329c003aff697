"""The periods in which the user had paused memd."""

import math
from typing import NamedTuple

UNTIL_RESUMED = 1e18


class Pause(NamedTuple):
    """One period. It starts on a whole second, since some agents' times have no fractions."""

    start: float
    end: float


class Pauses(tuple[Pause, ...]):
    """All pauses, in the order in which they began. Only the last can be in force."""

    def in_force(self, now: float) -> Pause | None:
        """The present pause. A clock that has gone back to before its start doesn't end one that is open."""
        last = self[-1] if self else None
        return last if last and now < last.end and (now >= last.start or last.end == UNTIL_RESUMED) else None

    def cover(self, time: float, doubt: float = 0.0) -> bool:
        """Whether a time lies in a pause, or may, if it was really up to `doubt` seconds later."""
        return any(pause.start - doubt <= time < pause.end for pause in self)

    def begun(self, now: float, seconds: float | None) -> "Pauses":
        """These with a pause from now on. One that is in force gets the new end."""
        end = UNTIL_RESUMED if seconds is None else now + seconds
        if present := self.in_force(now):
            return Pauses((*self[:-1], Pause(present.start, end)))
        return Pauses((*self, Pause(math.floor(now), end)))

    def ended(self, now: float) -> "Pauses":
        present = self.in_force(now)
        return Pauses((*self[:-1], Pause(present.start, now))) if present else self
