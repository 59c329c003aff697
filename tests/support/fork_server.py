"""A fork server, which starts Python scripts as real processes without paying for their imports each time.

Only on Linux: macOS's system libraries are not safe after a fork, so there every script gets a new interpreter.
"""

import atexit
import gc
import importlib
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

# Variables that nothing reads while it is imported. A change to any other needs a new interpreter.
_READ_LATE = ("MEMD_", "XDG_", "HOME", "PATH")
_LONGEST_MESSAGE = 1 << 20


class ForkServer:
    """A process that imports `modules` once, and forks for each script. It starts when first needed."""

    def __init__(self, modules, env):
        self._modules, self._env = modules, env
        self._socket = None
        self._lock = threading.Lock()

    def can_run(self, env):
        changed = {name for name, _ in env.items() ^ self._env.items()}
        return sys.platform == "linux" and all(name.startswith(_READ_LATE) for name in changed)

    def start(self, command, env, cwd, streams):
        """`command` is a script and its arguments. `streams` are the files for its input, output and errors."""
        umask = os.umask(0o077)
        os.umask(umask)
        request = {"command": [str(word) for word in command], "env": env, "cwd": str(cwd), "umask": umask}
        return ForkedProcess(self, self.ask(request, [stream.fileno() for stream in streams]), command)

    def run(self, command, env, cwd, stdin, timeout):
        """Like `subprocess.run`, with the output captured as text."""
        with ThreadPoolExecutor(3) as pool, ExitStack() as theirs:
            (reader, given), (out, out_writer), (err, err_writer) = os.pipe(), os.pipe(), os.pipe()
            streams = [theirs.enter_context(open(end, "rb", 0)) for end in (reader, out_writer, err_writer)]
            feeding = pool.submit(_write, given, stdin)
            outputs = [pool.submit(_read, end) for end in (out, err)]
            process = self.start(command, env, cwd, streams)
            theirs.close()
            try:
                stdout, stderr = (output.result(timeout) for output in outputs)
                feeding.result(timeout)
                return subprocess.CompletedProcess(command, process.wait(timeout), stdout, stderr)
            finally:
                process.kill()

    def ask(self, request, descriptors=()):
        with self._lock:
            self._socket = self._socket or self._connect()
            socket.send_fds(self._socket, [json.dumps(request).encode()], descriptors)
            answer = self._socket.recv(_LONGEST_MESSAGE)
        assert answer, "the fork server died"
        return json.loads(answer)

    def _connect(self):
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        root = os.path.abspath(f"{__file__}/../../..")
        with theirs:
            command = [sys.executable, "-m", __name__, str(theirs.fileno()), *self._modules]
            server = subprocess.Popen(
                command,
                env=self._env,
                cwd=root,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
            )
        atexit.register(lambda: (ours.close(), server.wait()))
        return ours


class ForkedProcess:
    """A child of the fork server, with the part of `subprocess.Popen` that tests use."""

    def __init__(self, server, pid, command):
        self._server, self.pid, self.args = server, pid, command
        self.returncode = None

    def poll(self):
        if self.returncode is None:
            self.returncode = self._server.ask({"poll": self.pid})
        return self.returncode

    def wait(self, timeout=None):
        began = time.monotonic()
        while self.poll() is None:
            if timeout is not None and time.monotonic() - began > timeout:
                raise subprocess.TimeoutExpired(self.args, timeout)
            time.sleep(0.005)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _write(descriptor, text):
    with suppress(BrokenPipeError), open(descriptor, "w") as pipe:
        pipe.write(text)


def _read(descriptor):
    with open(descriptor) as pipe:
        return pipe.read()


def _serve(connection):
    """Returns only in a child, with its request and its streams."""
    while True:
        message, descriptors, _, _ = socket.recv_fds(connection, _LONGEST_MESSAGE, 3)
        if not message:
            os._exit(0)
        request = json.loads(message)
        if "poll" in request:
            ended, status = os.waitpid(request["poll"], os.WNOHANG)
            answer = os.waitstatus_to_exitcode(status) if ended else None
        elif not (answer := os.fork()):
            return request, descriptors
        for descriptor in descriptors:
            os.close(descriptor)
        connection.send(json.dumps(answer).encode())


def main(descriptor, *modules):
    for module in modules:
        importlib.import_module(module)
    assert len(os.listdir("/proc/self/task")) == 1, f"one of {modules} started a thread, which makes forking unsafe"
    gc.freeze()  # or a child's collections would copy every page
    with socket.socket(fileno=int(descriptor)) as connection:
        request, streams = _serve(connection)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin, sys.stdout = open(0, closefd=False), open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = open(2, "w", 1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    os.environ.clear()
    os.environ.update(request["env"])
    os.chdir(request["cwd"])
    os.umask(request["umask"])
    sys.argv = request["command"]
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main(*sys.argv[1:])
