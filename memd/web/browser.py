"""The launch of the user's browser on the dashboard."""

import html
import os
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memd_client import locations


@contextmanager
def opened(link: str) -> Iterator[bool]:
    """Open `link` in a browser, and yield whether one was asked.

    Other users can read a process's arguments, so the browser is given a private file that leads on to `link`.
    """
    if sys.platform != "darwin" and not any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"))):
        yield False  # or a text browser would take over the terminal
        return
    os.makedirs(locations.state_dir(), 0o700, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", prefix="open-", suffix=".html", dir=locations.state_dir()) as file:
        file.write(f'<!doctype html><meta http-equiv="refresh" content="0;url={html.escape(link)}"><title>memd</title>')
        file.flush()
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=[Path(file.name).as_uri()], daemon=True).start()
        yield True
