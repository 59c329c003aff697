"""The errors that the client raises."""


class MemdError(Exception):
    """The base of this package's errors."""


class DaemonUnavailable(MemdError):
    """A call that got no answer: the daemon can't be reached or started, or didn't reply."""


class NotRunning(DaemonUnavailable):
    """A call to a socket on which nothing listens."""


class RemoteError(MemdError):
    """A call that the daemon refused. `code` is stable; `message` is for people."""

    def __init__(self, error: str) -> None:
        super().__init__(error)
        self.code, _, self.message = error.partition(": ")
