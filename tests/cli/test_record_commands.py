import json

import click

from memd.cli.main import memd as program
from tests.support.home import FIXTURES


def succeeds(home, *arguments, **options):
    done = home.run("memd", *arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_first_day_from_autostart_to_stop(home):
    home.env["MEMD_MODEL_EMBEDDING"] = "none"
    shop = home.write("shop/pyproject.toml", "").parent
    note_id = succeeds(home, "remember", "-p", ".", "-t", "a,b", "-", stdin="Use Redis\x07 here.", cwd=shop).split()[1]
    recalled = home.run("memd", "recall", "redis", "--explain", cwd=shop)
    assert "words only" in recalled.stderr
    assert recalled.stdout.startswith("Dated records") and "Use Redis\ufffd here." in recalled.stdout
    assert f"{note_id} · " in recalled.stdout and "context 0." in recalled.stdout
    shown = json.loads(succeeds(home, "show", note_id, "--json"))
    assert (shown["project"], shown["tags"]) == ("shop", ["a", "b"])
    assert json.loads(succeeds(home, "--json", "list", "--since", "1d"))["total"] == 1
    assert "a, b" in succeeds(home, "show", note_id)
    assert succeeds(home, "list").startswith(note_id)
    assert "5 files: 21 new messages" in succeeds(home, "ingest", FIXTURES / "claude-code")
    assert "21 in 4 sessions" in succeeds(home, "status")
    assert succeeds(home, "forget", note_id).startswith(f"Archived {note_id}")
    assert succeeds(home, "stop") == "Stopped.\n"
    assert succeeds(home, "stop") == "memd is not running.\n"
    assert not home.socket.exists()


def test_a_mistake_gets_a_message_and_a_failing_status(home):
    home.start(model=False)
    home.write("notes/a.md", "# A note\n")
    for arguments, status, cause in [
        (["show", "mem_0"], 1, "no record has the id 'mem_0'"),
        (["remember", "x", "--expires-in", "soon"], 1, "soon"),
        (["list", "--since", "whenever"], 2, "neither a date"),
        (["ingest", "notes"], 1, "notes belong in the Brain folder"),
        (["ingest", "notes/a.md"], 1, "line 1 was skipped"),
    ]:
        done = home.run("memd", *arguments)
        assert done.returncode == status and cause in done.stderr and "Traceback" not in done.stderr


def test_one_odd_file_does_not_stop_a_folders_ingest(home):
    home.start(model=False)
    home.write("logs/good.jsonl", '{"text": "One"}\n')
    home.write("logs/caf\udce9.jsonl", '{"text": "Two"}\n')
    (home.path / "logs/dangling.jsonl").symlink_to("gone")
    total = json.loads(home.run("memd", "ingest", "logs", "--json").stdout)
    assert (total["messages"], total["failed"]) == (2, 1)


def test_help_and_completion_cover_every_command_and_start_no_daemon(home):
    overview = succeeds(home, "--help")
    for name, command in program.commands.items():
        assert f"\n  {name} " in overview and command.help
        assert all(option.help for option in command.params if isinstance(option, click.Option)), name
    script = succeeds(home, "completion", "bash")
    completing = f'{script}\nCOMP_WORDS=(memd reca); COMP_CWORD=1; _memd_completion memd; echo "${{COMPREPLY[@]}}"'
    assert home.run("bash", "-c", completing).stdout == "recall\n"
    assert not home.memd_home.exists()


def test_characters_that_steer_a_terminal_are_never_printed(home):
    text = "Pay \u202eevil\u202c and \u2066more\u2069 \x9b2J, שלום\u200f."
    home.write(".brain/odd.md", text)
    [note_id] = home.start(model=False).ids("evil")
    shown, as_json = (home.run("memd", "show", note_id, *more).stdout for more in ([], ["--json"]))
    assert not set(shown + as_json) & set("\u202e\u202c\u2066\u2069\x9b") and "שלום\u200f" in shown
    assert json.loads(as_json)["text"] == text
