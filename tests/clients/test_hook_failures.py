import json
import shutil
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import msgpack
import pytest

from tests.support.home import BIN, eventually

PROMPT = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "What do walruses eat?"})


def outcome(home, stdin=PROMPT, **env):
    done = home.run("memd-hook", "claude-code", stdin=stdin, **env)
    return done.returncode, done.stdout, done.stderr


def test_a_prompt_goes_through_while_the_daemon_is_down_and_the_daemon_is_started(home):
    assert outcome(home, MEMD_MODEL_EMBEDDING="none") == (0, "", "")
    eventually(home.is_up)


def test_a_prompt_goes_through_on_bad_input_and_when_the_daemon_hangs(home):
    home.start(model=False)
    for stdin in ("", "{", "[]", "{}", "\0", "[" * 100_000, PROMPT.replace('"s"', "null"), PROMPT.replace("User", "")):
        assert outcome(home, stdin) == (0, "", "")
    home.process.send_signal(signal.SIGSTOP)
    assert outcome(home, MEMD_HOOK_DEADLINE_MS="") == (0, "", "")
    assert "deadline passed" in outcome(home, MEMD_HOOK_DEADLINE_MS="50", MEMD_HOOK_DEBUG="1")[2]


@pytest.mark.parametrize(
    "reply",
    [b"", b"\xc1junk", b"\x94\x01", msgpack.packb([1, 1, None, 7]), msgpack.packb([1, 1, None, {"context": 7}])],
)
def test_a_prompt_goes_through_when_the_socket_answers_garbage(home, reply):
    home.memd_home.mkdir()
    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor() as pool:
        listener.bind(str(home.socket))
        listener.settimeout(60)
        listener.listen()
        hook = pool.submit(outcome, home)
        with listener.accept()[0] as connection:
            connection.recv(65536)
            connection.sendall(reply)
        assert hook.result() == (0, "", "")


def test_a_prompt_goes_through_when_the_hook_program_is_missing(home):
    programs = home.path / "bin"
    programs.mkdir()
    for name in ("memd", "memd-hook", "memd-mcp"):
        shutil.copy(BIN / name, programs)
    files = [home.write(path, "{}") for path in (".claude/settings.json", ".gemini/settings.json", ".codex/hooks.json")]
    assert home.run(programs / "memd", "setup", "--yes", MEMD_MODEL_EMBEDDING="none").returncode == 0
    shutil.rmtree(programs)
    for file in files:
        events = json.loads(file.read_text())["hooks"].values()
        [command] = {hook["command"] for groups in events for group in groups for hook in group["hooks"]}
        assert str(programs) in command
        done = home.run("sh", "-c", command, stdin=PROMPT)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
