"""Download and load the models, and say how that went. Recall never waits for a download."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Generic, Literal, TypeVar

from memd.index import model_files
from memd.index.model_files import ModelFiles

State = Literal["off", "loading", "downloading", "ready", "unavailable"]
Loaded = TypeVar("Loaded")
_OFF = ("", "none", "off")


class ModelSlot(Generic[Loaded]):
    """One model, from its download until it is loaded."""

    def __init__(self, name: str, load: Callable[[ModelFiles], Loaded], stopping: threading.Event) -> None:
        self.name = name
        self.state: State = "off" if name.lower() in _OFF else "loading"
        self.fault = ""
        self.loaded: Loaded | None = None
        self._load = load
        self._stopping = stopping
        self._files: ModelFiles | None = None
        self._fetching = threading.Lock()
        self._loading = threading.Lock()

    @property
    def is_coming(self) -> bool:
        return self.loaded is None and self.state not in ("off", "unavailable")

    @property
    def is_other_revision(self) -> bool:
        """Whether the files in use are of another revision than memd was fitted on."""
        return self._files is not None and self._files.other_revision

    def prepare(self, *, retry: bool = False) -> None:
        """Find or download the files. Whoever calls this meanwhile waits for the outcome."""
        with self._fetching:
            if self.state == "loading" or (retry and self.state == "unavailable"):
                self._files = model_files.locate(self.name) or self._fetch()
                self.state = "ready" if self._files else "unavailable"

    def fetch_pinned(self) -> None:
        """Download the pinned revision for the next start, if another stands in for it."""
        if (files := model_files.locate(self.name)) and files.other_revision:
            self._download()

    def get(self) -> Loaded | None:
        """The model, if its files are here. The first call loads it."""
        with self._loading:
            if self.state == "loading" and (files := model_files.locate(self.name)):
                self._files, self.state = files, "ready"
            if self.loaded is None and self.state == "ready" and self._files:
                try:
                    self.loaded, self.fault = self._load(self._files), ""
                except Exception as error:  # the runtime's and the tokenizer's errors share no base
                    self.state, self.fault = "unavailable", " ".join(str(error).split())[:300]
            return self.loaded

    def unload(self) -> None:
        with self._loading:
            self.loaded = None

    def _fetch(self) -> ModelFiles | None:
        if self.state == "loading":
            self.state = "downloading"
        self.fault = self._download()
        return model_files.locate(self.name)

    def _download(self) -> str:
        """Returns why it failed, if it did."""
        with subprocess.Popen(
            [sys.executable, "-P", "-m", model_files.__name__, self.name],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "HF_HUB_DISABLE_TELEMETRY": "1"},
            text=True,
        ) as child:
            while child.poll() is None:
                if self._stopping.wait(0.05):
                    child.kill()
            report = child.communicate()[0].strip()
        return (report or "the download was cut short") if child.returncode else ""
