"""Sound messages with one part spoilt, at random but seeded."""

import json
import random

from memd.api.tools import TOOLS
from memd_client.dialects import HOOKS

NOTE = "Walruses eat clams."
ODD = [None, True, -1, 2**64, 1.5, "", "\0", "\ud800", "x" * 300, [], [[]], {}, json.loads("[" * 200 + "]" * 200)]


def spoilt(value, pick):
    if not (isinstance(value, dict) and value) or pick.random() < 0.1:
        return pick.choice(ODD)
    key = pick.choice(list(value))
    rest = {name: kept for name, kept in value.items() if name != key}
    return rest if pick.random() < 0.15 else rest | {key: spoilt(value[key], pick)}


def test_the_mcp_server_answers_what_follows_any_line(home):
    home.start(model=False).remember(NOTE)
    pick, lines = random.Random(0), []
    for number in range(300):
        name = pick.choice(list(TOOLS))
        call = {"name": name, "arguments": {TOOLS[name].fields[0]: "walrus"}, "_meta": {"sessionId": "s"}}
        method, params = pick.choice([("tools/call", call)] * 5 + [("initialize", {"clientInfo": {"name": "codex"}})])
        line = json.dumps(spoilt({"id": "odd", "method": method, "params": params}, pick))
        lines += [line if number % 10 else line[: len(line) // 2], json.dumps({"id": f"n{number}", "method": "ping"})]
    done = home.run("memd-mcp", stdin="\n".join(lines) + "\n")
    assert (done.returncode, done.stderr) == (0, "")
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert [
        number for number in range(300) if {"jsonrpc": "2.0", "id": f"n{number}", "result": {}} not in replies
    ] == []
    assert "level=error" not in home.log()


def test_the_hook_answers_properly_or_not_at_all(home):
    home.start(model=False).remember(NOTE)
    pick, answered = random.Random(0), 0
    for number in range(40):
        agent = pick.choice(list(HOOKS))
        payload = {
            "hook_event_name": pick.choice(list(HOOKS[agent]["events"])),
            "session_id": f"s{number}",
            "source": "startup",
        }
        payload |= {"cwd": str(home.path), "prompt": "Do walruses eat clams?", "last_assistant_message": "Yes."}
        done = home.run("memd-hook", agent, stdin=json.dumps(spoilt(payload, pick)))
        assert (done.returncode, done.stderr) == (0, "")
        if done.stdout and json.loads(done.stdout) != {"continue": True}:
            assert NOTE in done.stdout
            answered += 1
    assert answered and "level=error" not in home.log()
