"""The errors that the client raises."""


class MemdError(Exception):
    """The base of this package's errors."""


class DaemonUnavailable(MemdError):
    """The daemon can't be reached or started, or its answer didn't come."""


class NotRunning(DaemonUnavailable):
    """Nothing listens on the socket."""


class RemoteError(MemdError):
    """The daemon refused a call. `code` is stable; `message` is for people."""

    def __init__(self, error: str) -> None:
        super().__init__(error)
        self.code, _, self.message = error.partition(": ")
