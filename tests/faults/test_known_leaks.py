"""Text that ends up where it must not: credentials on disk, a project's secrets elsewhere, recall in the record."""

import json
from contextlib import suppress

import pytest

from memd.api.table import METHODS
from memd.api.tools import TOOLS
from memd_client import RemoteError
from tests.engine.prompt.test_privacy import ASK, CANARY, FACT, holding_the_canary, plant
from tests.support.agent import checkout

TOKEN = "gh" + "p_" + "aB3dE5gH7jK9" * 3
PASSWORD, KEY_LINE = "hunter" + "2xyzzy", "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
KEPT = "9fceb02d0ae598e95dc970b74767f19372d61af8 and 123e4567-e89b-42d3-a456-426614174000"
_KEY = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", KEY_LINE, "-----END " + "PRIVATE KEY-----"])
PASTED = f"At {KEPT} deploy with {TOKEN} to postgres://app:{PASSWORD}@db/main and\n{_KEY}\n"
FILE = "/memories/a.md"


def lines(home, name, *records):
    return str(home.write(name, "".join(json.dumps(record) + "\n" for record in records)))


def agents_transcripts(home, name, typed, tool_output=""):
    """One turn as each agent records it."""
    claude = {"type": "user", "sessionId": name, "cwd": "/src/alpha", "timestamp": home.now}
    result = [{"type": "tool_result", "tool_use_id": "t", "content": tool_output}]
    response = [{"functionResponse": {"name": "recall", "response": {"output": tool_output}}}]
    return [
        lines(
            home,
            f"in/{name}-claude.jsonl",
            claude | {"uuid": f"{name}-1", "message": {"role": "user", "content": typed}},
            claude | {"uuid": f"{name}-2", "message": {"role": "user", "content": result}},
        ),
        lines(
            home,
            f"in/{name}-codex.jsonl",
            {"type": "session_meta", "payload": {"id": f"{name}-codex", "cwd": "/src/alpha"}},
            {"type": "event_msg", "payload": {"type": "user_message", "message": typed}},
            {"type": "response_item", "payload": {"type": "function_call_output", "output": tool_output}},
        ),
        lines(
            home,
            f"in/{name}-gemini.jsonl",
            {"sessionId": f"{name}-gemini", "projectHash": "0"},
            {"id": "1", "type": "user", "content": [{"text": typed}]},
            {"id": "2", "type": "user", "content": response},
        ),
    ]


def by_notes(home):
    for kind in ("note", "rule", "voice", "trait", "colleague", "topic"):
        about = {"about": TOKEN} if kind in ("trait", "colleague") else {}
        note = home.remember(f"{kind} {PASTED}", kind=kind, title=TOKEN, tags=[TOKEN], topics=[TOKEN], **about)
    home.call("update", id=note, text=f"Again: {PASTED}", title=f"new {TOKEN}", tags=[f"new {TOKEN}"])
    home.call("revert", id=note)
    home.call("observe_memory_usage", memory_ids=[note], context_tags=[TOKEN])
    home.call("mark_unhelpful", id=note, prompt=PASTED)


def by_tools(home):
    home.call("call_tool", name="remember", arguments={"text": PASTED, "title": TOKEN, "project": TOKEN})
    home.call("memory", command="create", path=FILE, file_text=f"First.\n{PASTED}")
    home.call("memory", command="insert", path=FILE, insert_line=0, insert_text=PASTED)
    home.call("memory", command="str_replace", path=FILE, old_str="First.", new_str=PASTED)


def by_hooks(home):
    home.remember(f"Deploys go to the main database at {KEPT}.")
    shop = checkout(home, "shop")
    home.write("shop/.git/config", f'[remote "origin"]\n\turl = https://ada:{TOKEN}@example.com/acme/shop.git\n')
    home.hook("SessionStart", "s", shop)
    home.hook("UserPromptSubmit", "s", shop, prompt=f"We decided this. {PASTED}")
    home.hook("Stop", "s", shop, last_assistant_message=PASTED)
    home.hook("SessionEnd", "s", shop)


def by_transcripts(home):
    said = f"We decided to always use {TOKEN} for deploys. {PASTED}"
    home.call("ingest", paths=[*agents_transcripts(home, "s", said, PASTED), lines(home, "in/s.jsonl", {"text": said})])


def by_imports(home):
    old = {"id": "a", "content": PASTED, "meta": {"tags": [TOKEN], "context": PASTED}, "entities": [TOKEN]}
    assert home.call("import", path=lines(home, "in/memories.jsonl", old | {"created_at": home.now}))["notes"]
    home.call("update", id=home.remember("PLACE one", namespace="a"), text="PLACE two", namespace="a")
    home.call("ingest", paths=[lines(home, "in/s.jsonl", {"text": "PLACE three"})], namespace="a")
    home.call("export", path=str(export := home.path / "in/export.jsonl"), namespace="a")
    export.write_text(export.read_text().replace("PLACE ", json.dumps(f"\n{PASTED}")[1:-1]))
    assert home.call("import", path=str(export))["messages"]


@pytest.mark.parametrize("paste", [by_notes, by_tools, by_hooks, by_transcripts, by_imports])
def test_pasted_credentials_reach_no_file_that_memd_writes(home, paste):
    paste(home.start(model=False, MEMD_LOG_LEVEL="debug"))
    home.advance(days=1)
    home.call("upkeep")  # digests and a backup
    home.call("export", path=str(export := home.memd_home / "export.jsonl"))
    home.stop()
    assert KEPT in export.read_text()
    assert [home.files_holding(secret) for secret in (TOKEN[4:], PASSWORD, KEY_LINE)] == [[], [], []]


@pytest.mark.parametrize("hidden", [{"project": "vault"}, {"namespace": "tenant"}], ids=["isolated", "namespace"])
def test_no_reading_method_or_tool_shows_a_canary_elsewhere(home, hidden):
    """This goes by the method table, so a method that is added later is asked too."""
    home.start(model=False, MEMD_PROJECTS_ISOLATED="vault", MEMD_AUTO_RECALL_OTHER_PROJECT_THRESHOLD="0")
    checkout(home, "vault")
    public = plant(home, **hidden)
    decided = {"role": "user", "text": f"We decided to use {CANARY} for the Redis product cache, as Priya asked."}
    home.call("ingest", paths=[lines(home, "in/decided.jsonl", decided)], **hidden)
    home.call("upkeep")
    home.call("settle")
    usual = {"query": FACT, "prompt": ASK, "id": public, "name": "Priya", "cwd": str(checkout(home, "shop"))}
    answers = {}
    for name, method in METHODS.items():
        given = {field: usual[field] for field in method.params.__struct_fields__ if field in usual}
        for params in (given, {field: value for field, value in given.items() if field in ("query", "id")}):
            with suppress(RemoteError):
                if method.read_only:
                    answers[name, str(params)] = home.call(name, **params)
                if method.read_only and name in TOOLS:
                    arguments = {field: value for field, value in params.items() if field in TOOLS[name].fields}
                    answers["tool", name] = home.call("call_tool", name=name, arguments=arguments, cwd=usual["cwd"])
    assert {"recall", "fact_search", "list", "tool"} <= {name for name, _ in answers}
    assert holding_the_canary(answers) == set()
    assert holding_the_canary({"own": home.call("fact_search", query=FACT, **hidden)})


def test_fifty_rounds_of_recall_and_ingest_add_no_record_for_any_agent(home):
    home.start(model=False).remember("We decided to clean the walrus enclosure with seawater on Fridays.")
    prompt = "When is the walrus enclosure cleaned with seawater?"
    before = home.call("recall", query=prompt, limit=200)["hits"], home.call("status")["counts"]
    for number in range(50):
        block = home.call("auto_recall", session=f"s{number}", prompt=prompt)["context"]
        result = home.call("call_tool", name="recall", arguments={"query": prompt})["text"]
        assert "Fridays" in block and "Fridays" in result
        ingested = home.call("ingest", paths=agents_transcripts(home, f"s{number}", block, result))
        assert ingested["messages"] == 0
        assert all(problem["cause"].startswith("no message was found") for problem in ingested["problems"])
    home.advance(days=1)
    home.call("upkeep")
    assert (home.ids(prompt, limit=200), home.call("status")["counts"]) == ([before[0][0]["id"]], before[1])
    assert home.call("ingest", paths=agents_transcripts(home, "typed", f"{block}\n{prompt}"))["messages"] == 3
