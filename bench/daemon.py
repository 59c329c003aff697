"""A daemon of the benchmark's own: scratch home, clean environment, fresh database."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from huggingface_hub import constants

from bench.measures import cpu_seconds
from memd_client import Client, DaemonUnavailable

WORDS_ONLY = {"MEMD_MODEL_EMBEDDING": "none", "MEMD_MODEL_RERANKER": "none"}
_PATIENCE = 300  # seconds to start or stop; a large store saves its graph on the way out
_PAGE = 10_000


class Daemon:
    """A daemon under test. Of an earlier run in `folder` only the vectors stay, which are keyed by model and text."""

    def __init__(self, folder, *, cold=False, **variables):
        self.folder = folder
        self.cache = folder / "memd" / "cache"
        self.vectors = self.cache / "vectors"
        self._variables = variables
        _clear(folder, None if cold else self.vectors)
        (folder / "home").mkdir(parents=True)

    def __enter__(self):
        self._sockets = tempfile.TemporaryDirectory(prefix="memd-", dir="/tmp")  # socket paths must be short
        self.environment = {
            **_inherited(),
            "HOME": str(self.folder / "home"),
            "MEMD_HOME": str(self.folder / "memd"),
            "MEMD_SOCKET": f"{self._sockets.name}/s",
            **self._variables,
        }
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            self._sockets.cleanup()

    def start(self):
        log = self.folder / "log"
        self._client = self.connect()
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "memd", "serve"],
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        give_up = time.monotonic() + _PATIENCE
        while self.is_running() and time.monotonic() < give_up:
            try:
                self.call("status")
                return
            except DaemonUnavailable:
                time.sleep(0.005)
        raise RuntimeError(f"the daemon did not start:\n{log.read_text()[-2000:]}")

    def stop(self):
        self._client.close()
        self._process.terminate()
        try:
            self._process.wait(_PATIENCE)
        finally:
            self._process.kill()

    def is_running(self):
        return self._process.poll() is None

    def connect(self):
        """A client for another thread."""
        return Client(self.environment["MEMD_SOCKET"], start=False)

    def call(self, method, **params):
        return self._client.call(method, **params)

    def ingest(self, paths, project=None):
        return self.call("ingest", paths=[str(path) for path in paths], project=project)

    def ingest_up_to(self, passages, files, project):
        """Returns the files that it took to reach this many passages."""
        for count, file in enumerate(files, 1):
            self.ingest([file], project)
            if self.passages() >= passages:
                return files[:count]
        return files

    def settle(self):
        """Wait for background work, and check that the models are there.

        A model that is missing would quietly turn every figure into that of words only.
        """
        self.call("settle")
        status = self.call("status")
        if status["index"]["pending"] and status["model"]["state"] != "off":
            raise RuntimeError(f"passages are left without a vector: {status}")
        if status["reranker"]["state"] == "unavailable":
            raise RuntimeError(f"the reranker is unavailable: {status['problems']}")

    def passages(self):
        return self.call("status")["index"]["passages"]

    def messages(self):
        """Every message, whole."""
        records = []
        while page := self.call("list", kind="message", limit=_PAGE, offset=len(records))["records"]:
            records += page
        return [self.call("get", id=record["id"]) if record.get("partial") else record for record in records]

    def cpu_seconds(self):
        return cpu_seconds(self._process.pid)

    def resident_megabytes(self, field="VmRSS"):
        status = Path(f"/proc/{self._process.pid}/status")
        if status.exists():
            kibibytes = status.read_text().partition(f"{field}:")[2].split()[0]
        else:
            kibibytes = subprocess.check_output(["ps", "-o", "rss=", "-p", str(self._process.pid)])
        return int(kibibytes) * 1024 / 1e6


def _inherited():
    def wanted(name):
        return name == "PATH" or name.startswith(("HF_", "SSL_")) or name.endswith(("_CA_BUNDLE", "_PROXY"))

    kept = {name: value for name, value in os.environ.items() if wanted(name.upper())}
    return kept | {"HF_HOME": constants.HF_HOME}


def _clear(folder, kept):
    for path in folder.glob("*"):
        if kept and path in kept.parents:
            _clear(path, kept)
        elif path != kept:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
