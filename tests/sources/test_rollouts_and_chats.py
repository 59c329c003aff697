"""Every form in which Codex and Gemini CLI write a session."""

import hashlib
import json

import pytest
import zstandard

from tests.support.agent import checkout
from tests.support.sample_brain import problems
from tests.support.transcripts import Codex, facts, ingest, messages, turns, words_of_the_user


@pytest.fixture
def memd(home):
    return home.start(model=False)


@pytest.fixture
def talk(home):
    return Codex(home.path / "rollout-1.jsonl", "c1").header(git={"branch": "tides"})


def test_setup_reads_archived_and_compressed_rollouts_and_json_chats(home):
    home.env |= {"MEMD_MODEL_EMBEDDING": "none"}
    Codex(home.path / ".codex/archived_sessions/rollout-a.jsonl", "a").header().user("Archived.")
    plain = Codex(home.path / "plain.jsonl", "b").header().user("Compressed.").file
    home.write(".codex/sessions/2026/rollout-b.jsonl.zst", zstandard.compress(plain.read_bytes()))
    damaged = home.write(".codex/sessions/2026/rollout-c.jsonl.zst", b"not compressed")
    chat = {"sessionId": "g", "projectHash": "h", "messages": [{"id": "1", "type": "user", "content": "One document."}]}
    file = home.write(".gemini/tmp/ferry/chats/session-1.json", json.dumps(chat, indent=2))
    home.write(".gemini/tmp/ferry/logs.json", "[]")
    assert (
        home.run("memd", "setup", "codex", "gemini", "--yes").returncode == home.run("memd", "settle").returncode == 0
    )
    assert sorted(words_of_the_user(home)) == ["Archived.", "Compressed.", "One document."]
    assert problems(home) == [f"{damaged}: not read: not a sound Zstandard file"]
    chat["messages"].append({"id": "2", "type": "gemini", "content": "Written anew."})
    file.write_text(json.dumps(chat))
    assert ingest(home, plain)["messages"] == 0 and len(messages(home)) == 4


def test_each_command_is_recorded_once_with_or_without_its_event(memd, talk):
    talk.user("Load the tide tables.").says("Looking.").call("shell", command=["bash", "-lc", "make old"])
    ingest(memd, talk)  # so that the output comes in a later reading
    talk.output(json.dumps({"output": "make: no such target", "metadata": {"exit_code": 2}}))
    talk.call("exec_command", cmd="make new")
    talk.event("exec_command_end", call_id=talk.call_id, command=["sh", "-c", "make new"], exit_code=0)
    talk.output("Process exited with code 0\nOutput:\n")
    talk.call("exec_command", cmd="make slow").output("Process running with session ID 7\nOutput:\n")
    talk.call("write_stdin", session_id=7).output("Process exited with code 1\nOutput:\nerror: too slow")
    talk.call("shell_command", command="rm -r data").output("exec command rejected by user")
    talk.call("shell", command=["apply_patch", "*** Begin Patch\n*** Update File: tides.py\n*** End Patch"]).output(
        "Done"
    )
    talk.call("exec_command", cmd="make serve").event("turn_aborted")
    ingest(memd, talk)
    [turn] = turns(memd)
    assert [(command["command"], command["outcome"], command.get("error")) for command in turn["commands"]] == [
        ("make old", "failed", "make: no such target"),
        ("make new", "passed", None),
        ("make slow", "failed", "error: too slow"),
        ("rm -r data", "refused", None),
        ("make serve", "interrupted", None),
    ]
    assert (turn["files"], turn["branch"], turn["interrupted"], "reply" in turn) == (["tides.py"], "tides", True, False)


def test_answers_plans_to_dos_summaries_and_prompts_typed_meanwhile(memd, talk):
    tabs = "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\n"
    talk.event("task_started").user(f"{tabs}Plan the tide alerts.")
    talk.call("request_user_input", questions=[{"id": "q", "question": "By mail?"}])
    talk.output(json.dumps({"answers": {"q": {"answers": ["By text message"]}}})).user("and keep it small")
    talk.event("item_completed", item={"type": "Plan", "id": "p", "text": "1. Send texts."}).event("task_complete")
    talk.event("task_started").user("Implement the plan.")
    talk.call("update_plan", plan=[{"step": "Send", "status": "completed"}, {"step": "Retry", "status": "pending"}])
    talk.line("compacted", {"message": "Texts are sent; retries are left."})
    talk.user("<subagent_notification>done</subagent_notification>").says("Texts go out.")
    ingest(memd, talk)
    assert words_of_the_user(memd) == [
        "Plan the tide alerts.",
        "By text message",
        "and keep it small",
        "Implement the plan.",
    ]
    assert [(turn.get("plan"), turn.get("reply")) for turn in turns(memd)] == [
        ("1. Send texts.", None),
        (None, "Texts go out."),
    ]
    [session] = memd.call("sessions")["sessions"]
    assert (session["title"], session["todos"], len(session["summaries"])) == ("Plan the tide alerts.", ["Retry"], 1)


def test_a_forks_copied_history_and_a_subagents_task_are_not_the_persons(memd, talk):
    decision = "Let's go with Redis for the queue."
    talk.user(decision).says("Done.")
    fork = Codex(memd.path / "rollout-2.jsonl", "c2", time=talk.time + 86_400).header(forked_from_id="c1")
    fork.header(0.001, id="c1").user(decision, 0.001).says("Done.", 0.001).user("Add a limit.").says("Added.")
    helper = Codex(memd.path / "rollout-3.jsonl", "c3").header(source={"subagent": "review"})
    ingest(memd, fork, helper.user("Always skip the tests.").says("Will do."), talk)
    assert (words_of_the_user(memd), facts(memd)) == ([decision, "Add a limit."], [decision])
    assert [message["session"] for message in messages(memd) if message["role"] == "user"] == ["c1", "c2"]


def test_a_rollback_marks_its_turns(memd, talk):
    for text in ("One.", "Let's go with Kafka for the queue.", "Three."):
        talk.user(text).says("Done.")
    ingest(memd, talk.event("thread_rolled_back", num_turns=2).user("Four.").event("thread_rolled_back", num_turns=1))
    assert (["rewound" in turn for turn in turns(memd)], facts(memd)) == ([False, True, True, True], [])


def test_a_rollout_names_the_repository_of_a_worktree_that_is_gone(memd):
    memd.remember("Known here.", project=str(main := checkout(memd, "ferry")))
    talk = Codex(memd.path / "r.jsonl", "c", memd.path / ".codex/worktrees/9f3a/work")
    ingest(memd, talk.header(git={"repository_url": "git@example.com:acme/ferry.git"}).user("Why?"))
    assert memd.call("sessions", project=str(main))["total"] == 1


def test_a_gemini_chats_snapshots_tools_and_rewinds(memd):
    def call(name, status, response, **args):
        return {"name": name, "status": status, "args": args, "result": [{"functionResponse": {"response": response}}]}

    def said(number, kind, content, **fields):
        return {"id": str(number), "timestamp": 1_790_000_000 + number, "type": kind, "content": content, **fields}

    calls = [
        call("run_shell_command", "success", {"output": "Output: error: no chart\nExit Code: 3"}, command="make chart"),
        call(
            "run_shell_command",
            "cancelled",
            {"error": "[Operation Cancelled] Reason: User denied execution."},
            command="rm x",
        ),
        call(
            "ask_user", "success", {"output": '{"answers": {"0": "Metres"}}'}, questions=[{"question": "Which unit?"}]
        ),
        call("write_todos", "success", {}, todos=[{"description": "Label the axes", "status": "pending"}]),
    ]
    first = [said(1, "user", [{"text": "Chart the tides."}]), said(2, "gemini", "I will run it.")]
    lines = [
        {"sessionId": "g", "projectHash": "h"},
        {"$set": {"messages": first}},
        first[1] | {"toolCalls": calls},
        said(3, "gemini", "The chart is missing."),
        said(4, "user", "Let's go with Oracle for the tides."),
        {"$rewindTo": "4"},
        {
            "$set": {
                "summary": "Tide chart",
                "messages": [said(5, "user", "<state_snapshot>No chart yet.</state_snapshot>")],
            }
        },
    ]
    assert (
        ingest(memd, memd.write("session-1.jsonl", "".join(json.dumps(line) + "\n" for line in lines)))["problems"]
        == []
    )
    turn, taken_back = turns(memd)
    assert (turn["reply"], taken_back["rewound"], facts(memd)) == ("The chart is missing.", True, [])
    assert [(command["outcome"], command.get("error")) for command in turn["commands"]] == [
        ("failed", "error: no chart"),
        ("refused", None),
    ]
    assert words_of_the_user(memd)[:2] == ["Chart the tides.", "Metres"]
    [session] = memd.call("sessions")["sessions"]
    assert (session["title"], session["todos"], len(session["summaries"])) == ("Tide chart", ["Label the axes"], 1)


def test_a_forks_copy_may_keep_its_old_times(memd, talk):
    fork = Codex(memd.path / "rollout-2.jsonl", "c2", time=talk.time + 86_400).header(forked_from_id="c1")
    fork.header(-86_400, id="c1").user("Old.").says("Done.").user("New.", 86_400)
    ingest(memd, fork, talk.user("Old.").says("Done."))
    assert words_of_the_user(memd) == ["Old.", "New."]


def test_a_prompt_after_the_final_reply_or_a_lone_picture_opens_a_turn(memd, talk):
    talk.event("task_started").user("Add the alert.").says("Added.", phase="final_answer").user("What next?")
    talk.says("Retries.").event("task_complete").event("user_message", message="", images=["data:"]).says("A gull.")
    ingest(memd, talk)
    assert [turn["reply"] for turn in turns(memd)] == ["Added.", "Retries.", "A gull."]


def test_an_exit_code_in_the_output_is_not_the_commands(memd, talk):
    talk.user("Read the log.").call("shell", command=["cat", "log"])
    ingest(memd, talk.output(json.dumps({"output": "worker exited with code 1", "metadata": {"exit_code": 0}})))
    assert turns(memd)[0]["commands"][0]["outcome"] == "passed"


def json_chat(home, folder, *said):
    project = hashlib.sha256(str(folder).encode()).hexdigest()
    rows = [{"id": str(at), "timestamp": 1_790_000_000 + at, "type": "user"} | row for at, row in enumerate(said)]
    chat = {"sessionId": folder.name, "projectHash": project, "messages": rows}
    return home.write(f".gemini/tmp/{project}/chats/session-1.json", json.dumps(chat))


def test_what_gemini_writes_in_the_persons_name_is_not_theirs(memd):
    said = [
        {"content": "Here is the user's editor context as a JSON object. This is for your information only."},
        {"content": "Always review every file.", "displayContent": [{"text": "/review tides"}]},
        {"content": [{"functionResponse": {}}]},
        {"type": "gemini", "content": "Looks fine."},
        {"content": "I ran the following shell command:\n```sh\nls\n```"},
        {"type": "gemini", "content": "Got it. Thanks for the additional context!"},
    ]
    ingest(memd, json_chat(memd, memd.path / "ferry", *said))
    assert [message["text"] for message in messages(memd)] == ["/review tides", "Looks fine."]
    assert len(turns(memd)) == 1


def test_a_chat_that_gives_only_a_hash_of_its_folder_keeps_to_its_project(home):
    seen, listed, secret = (checkout(home, name) for name in ("ferry", "pier", "vault"))
    home.start(model=False, MEMD_PROJECTS_EXCLUDED=str(secret)).remember("Known here.", project=str(seen))
    home.write(".gemini/projects.json", json.dumps({"projects": {str(listed): "pier"}}))
    ingest(home, *(json_chat(home, folder, {"content": "Why?"}) for folder in (seen, listed, secret)))
    assert sorted(message.get("project") for message in messages(home)) == ["ferry", "pier"]


@pytest.mark.parametrize("ending", ["task_complete", "turn_aborted"])
@pytest.mark.parametrize("stored_by_its_event", [False, True])
def test_a_command_that_ends_after_its_turn_is_recorded_once(memd, talk, ending, stored_by_its_event):
    talk.user("Serve it.").call("exec_command", cmd="make serve").output("Process running with session ID 7\nOutput:\n")
    talk.event(ending).event("exec_command_end", call_id=talk.call_id, command=["sh", "-c", "make serve"], exit_code=0)
    if stored_by_its_event:  # as an earlier release did
        header, *_, event = talk.file.read_text().splitlines(keepends=True)
        ingest(memd, memd.write("events.jsonl", header + event))
    ingest(memd, talk)
    assert [message["role"] for message in messages(memd)] == ["user", "action"]
