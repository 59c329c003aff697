"""A scratch home with a real daemon on a real socket, and the real programs to run against it."""

import fcntl
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from huggingface_hub import constants

from memd_client import Client, DaemonUnavailable
from tests.support.fork_server import ForkServer

BIN = Path(sys.executable).parent
FIXTURES = Path(__file__).parents[1] / "fixtures"
DAY = 86_400
_PASSED_ON = ("HF_HUB_", "HF_ENDPOINT", "SSL_CERT_", "REQUESTS_CA_BUNDLE", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
_PATIENCE = 60  # seconds; only a broken test waits this long


def clean_environment(home):
    kept = {name: value for name, value in os.environ.items() if name.upper().startswith(_PASSED_ON)}
    return kept | {"HOME": str(home), "PATH": f"{BIN}:{os.defpath}", "LANG": "C.UTF-8", "HF_HOME": constants.HF_HOME}


_DAEMONS = ForkServer(["tests.support.preloaded_daemon"], clean_environment("/nonexistent"))
_COMMANDS = ForkServer(["memd.cli.main", "memd.cli.github.sweep", "rich.progress"], clean_environment("/nonexistent"))


def eventually(condition):
    """For what another process does in its own time, such as noticing a file. Returns the first true value."""
    give_up = time.monotonic() + _PATIENCE
    while not (value := condition()):
        assert time.monotonic() < give_up, "the condition never came true"
        time.sleep(0.02)
    return value


def paths_under(*roots):
    """Every file and folder below these. Unlike `rglob`, it passes over a folder that a daemon removes meanwhile."""
    return [Path(at, name) for root in roots for at, folders, files in os.walk(root) for name in folders + files]


class Home:
    """With `forks`, daemons and `memd` commands come from a fork server: quicker, but no use for measuring them."""

    def __init__(self, forks=False):
        self.forks = forks
        self.path = Path(tempfile.mkdtemp(prefix="memd-", dir="/tmp")).resolve()  # short, for the socket's sake
        self.brain, self.memd_home = self.path / ".brain", self.path / "memd"
        self.socket = self.memd_home / "memd.sock"
        self.env = clean_environment(self.path) | {
            "MEMD_HOME": str(self.memd_home),
            "MEMD_MODEL_RERANKER": "none",
            "MEMD_HOOK_DEADLINE_MS": "60000",  # a busy machine must not decide a test
            "MEMD_UPKEEP_INTERVAL": "10000000",  # tests call `upkeep` themselves
        }
        self.process = None
        self.launcher = []  # a command that execs the daemon, such as `setpriv`
        self.now = 0.0
        self.set_clock(time.time())

    def set_clock(self, now):
        """The daemon's clock stands still between calls of this."""
        self.now = now
        (self.path / "clock.new").write_text(repr(now))
        (self.path / "clock.new").replace(self.path / "clock")

    def advance(self, seconds=0, days=0):
        self.set_clock(self.now + seconds + days * DAY)

    def start(self, *, model=True, settle=True, **env):
        """Start the daemon on the injected clock, and wait until it has settled. `env` stays set."""
        self.env |= env if model else {"MEMD_MODEL_EMBEDDING": "none", **env}
        self.launch(Path(__file__).with_name("clocked_daemon.py"), self.path / "clock")
        eventually(lambda: self.process.poll() is not None or self.is_up())
        assert self.process.poll() is None, self.log()
        if settle:
            self.call("settle")
        return self

    def launch(self, *script, **env):
        """Start a Python script that runs the daemon, without waiting for it."""
        env = self.env | env
        with open(os.devnull) as nothing, (self.path / "daemon.log").open("ab") as log:
            if self.forks and not self.launcher and _DAEMONS.can_run(env):
                self.process = _DAEMONS.start(script, env, self.path, (nothing, log, log))
            else:
                command = [*self.launcher, sys.executable, "-P", *script]
                self.process = subprocess.Popen(command, env=env, cwd=self.path, stdin=nothing, stdout=log, stderr=log)

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(_PATIENCE)

    def restart(self, how=signal.SIGTERM, **env):
        self.stop(how)
        return self.start(**env)

    def is_up(self):
        try:
            return bool(self.call("status"))
        except DaemonUnavailable:
            return False

    def client(self):
        return Client(self.socket, start=False, timeout=5 * _PATIENCE)

    def call(self, method, /, **params):
        with self.client() as client:
            return client.call(method, **params)

    def remember(self, text, **params):
        note_id = self.call("remember", text=text, **params)["id"]
        self.call("settle")
        return note_id

    def texts(self, query, **params):
        return [hit["text"] for hit in self.call("recall", query=query, **params)["hits"]]

    def ids(self, query, **params):
        return [hit["id"] for hit in self.call("recall", query=query, **params)["hits"]]

    def run(self, *command, stdin="", cwd=None, **env):
        """Run `memd`, `memd-hook` or any other program as this home's user would."""
        env, cwd = self.env | env, cwd or self.path
        is_memd = shutil.which(command[0], path=env.get("PATH")) == str(BIN / "memd")
        if self.forks and is_memd and _COMMANDS.can_run(env):
            return _COMMANDS.run([BIN / "memd", *command[1:]], env, cwd, stdin, 5 * _PATIENCE)
        return subprocess.run(
            [str(word) for word in command],
            input=stdin,
            env=env,
            cwd=cwd,
            capture_output=True,
            text=True,
            timeout=5 * _PATIENCE,
        )

    def hook(self, event, session, cwd, agent="claude-code", **fields):
        """What the real hook gives the agent for this event."""
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(cwd), **fields}
        done = self.run("memd-hook", agent, stdin=json.dumps(payload))
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"] if done.stdout else ""

    def write(self, path, content):
        """`path` is relative to the home."""
        file = self.path / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def write_session(self, name, *lines):
        """A line is its fields, or just its text."""
        records = ({"text": line} if isinstance(line, str) else line for line in lines)
        return self.write(f".brain/sessions/{name}.jsonl", "".join(json.dumps(record) + "\n" for record in records))

    def use_sample_brain(self):
        shutil.copytree(FIXTURES / "brain", self.brain)
        return self

    def files_holding(self, text):
        """The files of memd and of the Brain folder that have `text` in their name or bytes, in any case."""
        found = []
        for file in [*paths_under(self.memd_home, self.brain), self.path / "daemon.log"]:
            with suppress(FileNotFoundError):
                if (
                    file.is_file()
                    and text.lower().encode() in os.fsencode(file.name).lower() + file.read_bytes().lower()
                ):
                    found.append(file)
        return found

    def log(self):
        return (self.path / "daemon.log").read_text()

    def close(self):
        if self.process and self.process.poll() is None:
            self.stop(signal.SIGKILL)
        for lock in paths_under(self.path):
            if lock.name.endswith(".sock.lock"):  # of a daemon that a client started
                eventually(lambda lock=lock: _stop_holder(lock))
        shutil.rmtree(self.path, ignore_errors=True)


def _stop_holder(lock):
    with suppress(DaemonUnavailable), Client(lock.with_suffix(""), start=False) as client:
        client.call("stop")
    try:
        for path in (lock, *lock.parent.glob("launch.lock")):
            with path.open() as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
