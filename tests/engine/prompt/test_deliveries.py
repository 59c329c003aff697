"""What a session has been given, and what must leave no mark on it."""

import sqlite3
from contextlib import closing

from tests.support.agent import Agent, checkout

NOTE = "The product cache is Redis with a 15 minute TTL."
ASK = "what TTL does the Redis product cache have?"
LATER = 301  # seconds; past the cooldown


def ask(home, prompt=ASK, session="s", **params):
    return home.call("auto_recall", session=session, prompt=prompt, project="shop", **params)


def database_rows(home):
    home.call("settle")
    with closing(sqlite3.connect(f"file:{home.memd_home / 'memd.db'}?mode=ro", uri=True)) as database:
        return list(database.iterdump())


def test_one_prompt_three_times_injects_once_and_again_after_compaction_or_an_edit(memd):
    note = memd.remember(NOTE)
    agent = Agent(memd, "s", checkout(memd, "shop"))

    def three_times():
        return [NOTE in agent.ask(ASK, after=pause) for pause in (1, 1, LATER)]

    assert three_times() == [True, False, False]
    agent.compact()
    assert three_times() == [True, False, False]
    memd.call("update", id=note, text=f"{NOTE} Misses are logged.")
    memd.call("settle")
    assert three_times() == [True, False, False]
    assert memd.call("get", id=note)["use_count"] == 1
    assert NOTE in Agent(memd, "another", agent.folder).ask(ASK)


def test_a_dry_run_changes_nothing(memd):
    memd.remember(NOTE)
    memd.remember("Short sentences.", kind="voice")
    folder, before, status = str(checkout(memd, "shop")), database_rows(memd), memd.call("status")
    for _ in range(2):
        block = memd.call("auto_recall", session="s", prompt=ASK, cwd=folder, dry_run=True)["context"]
        assert NOTE in block and "Short sentences." in block
        assert "Short sentences." in memd.call("session_start", session="s", cwd=folder, dry_run=True)["context"]
    assert (database_rows(memd), memd.call("status")) == (before, status)
    assert memd.call("auto_recall", session="s", prompt=ASK, cwd=folder)["context"] == block


def test_a_late_answer_delivers_nothing(memd):
    note = memd.remember(NOTE)
    memd.remember("Short sentences.", kind="voice")
    assert memd.call("session_start", session="s", timeout=0) == {"context": ""}
    assert ask(memd, timeout=0) == {"context": "", "hits": [], "reason": "late"}
    assert [found["outcome"] for found in memd.call("why")["prompts"][0]["considered"]] == ["found too late"]
    block = ask(memd)["context"]
    assert NOTE in block and "Short sentences." in block
    memd.call("forget", id=note)
    assert ask(memd, "ok", timeout=0)["context"] == ""
    assert "withdrawn" in ask(memd, "ok")["context"]


def test_settings_and_deliveries_outlast_a_restart(home):
    home.start(AUTO_RECALL_MAX_RESULTS="5", MEMD_AUTO_RECALL_MODE="silent")
    note = home.remember(NOTE)
    home.call("configure_auto_recall", mode="subtle", min_interval=0)
    assert NOTE in ask(home)["context"]
    home.restart()
    settings = home.call("configure_auto_recall")
    assert (settings["mode"], settings["max_results"], settings["min_interval"]) == ("subtle", 5, 0)
    assert settings["overridden"] == ["min_interval", "mode"]
    assert ask(home)["reason"] == "already_delivered"
    home.call("forget", id=note)
    assert "withdrawn" in ask(home, "ok")["context"]
    assert home.call("configure_auto_recall", reset=True)["mode"] == "silent"
    home.call("configure_auto_recall", enabled=False)
    assert ask(home)["reason"] == "disabled" and home.call("session_start", session="new")["context"] == ""


def test_what_a_tool_call_read_is_held_and_a_restored_note_comes_again(memd):
    note = memd.remember(NOTE)
    memd.call("recall", query=ASK, session="s")
    assert ask(memd)["reason"] == "already_delivered"
    memd.call("forget", id=note)
    assert "withdrawn" in ask(memd, "ok")["context"]
    memd.call("restore", id=note)
    memd.call("settle")
    assert NOTE in ask(memd)["context"]


def test_each_passage_of_a_long_note_is_given_once(memd):
    backups = "Postgres backups are taken nightly with pgBackRest and kept in Glacier for ninety days. " * 7
    fonts = "The storefront's headings are set in the Garamond typeface, loaded as a WOFF2 web font. " * 7
    note = memd.remember(f"# Handbook\n\n{backups}\n\n{fonts}")
    agent = Agent(memd, "s", checkout(memd, "shop"))
    on_backups, on_fonts = "how are Postgres backups taken with pgBackRest?", "is the Garamond typeface a WOFF2 font?"
    block = agent.ask(on_backups)
    assert "excerpt" in block and "Glacier" in block and "Garamond" not in block
    assert agent.ask(on_backups, after=LATER) == ""
    assert "Garamond" in agent.ask(on_fonts, after=LATER)
    assert "Garamond" in agent.follow(block, "memd show")
    memd.call("forget", id=note)
    assert agent.ask("ok").count("withdrawn") == 1


def test_the_pointer_groups_records_by_what_the_agent_has_of_them(memd):
    held, changed, never = (
        memd.remember(f"{NOTE} {more}")
        for more in ("It runs on port 6380.", "Misses are logged to Loki.", "Ops restart it weekly.")
    )
    summary = memd.remember("The Redis product cache has a TTL of 15 minutes. " * 100)
    memd.call("configure_auto_recall", max_results=40)
    memd.call("forget", id=never)
    ask(memd)
    memd.call("restore", id=never)
    memd.call("update", id=changed, text=f"{NOTE} Misses go to Sentry now.")
    memd.call("settle")
    memd.call("configure_auto_recall", mode="pointer")
    memd.advance(LATER)
    block = ask(memd)["context"]
    groups = {"Held": held, "Changed since it was read": changed, "Never delivered": never, "Summary only": summary}
    assert all(f"{name} (1):\n- {note}" in block for name, note in groups.items()), block
    assert "4 records match" in block and "\n>" not in block


def test_a_strict_cooldown_holds_back_new_topics_but_no_notice(memd):
    note = memd.remember(NOTE)
    memd.remember("Invoice numbers come from the Postgres sequence invoice_seq.")
    other = "which Postgres sequence do invoice numbers come from?"
    memd.call("configure_auto_recall", strict_cooldown=True)
    ask(memd)
    memd.call("forget", id=note)
    answer = ask(memd, other)
    assert answer["reason"] == "cooldown" and "withdrawn" in answer["context"] and not answer["hits"]
    memd.advance(LATER)
    assert "invoice_seq" in ask(memd, other)["context"]
    activity = memd.call("status")["activity"]
    assert (activity["prompts"], activity["fired"], activity["throttled"]) == (3, 3, 1)


def test_a_question_about_the_past_passes_the_cooldown(memd):
    memd.remember(NOTE)
    ask(memd)
    memd.remember("We load-tested the Redis product cache and its TTL against prod in May.")
    assert ask(memd, "is the Redis product cache load-tested against prod?")["reason"] == "cooldown"
    assert "in May" in ask(memd, "did we load-test the Redis product cache against prod?")["context"]


def test_messages_come_with_their_reply_but_not_while_the_session_has_them(memd):
    said = {"session": "old", "project": "shop", "time": memd.now}
    answer = "It expires after fifteen minutes, which the settings module fixes."
    memd.write_session("old", said | {"text": ASK}, said | {"role": "assistant", "text": answer})
    memd.call("settle")
    assert answer in ask(memd)["context"]
    assert ask(memd, session="old")["context"] == ""
    memd.advance(1)
    memd.call("session_compact", session="old")
    assert answer in ask(memd, session="old")["context"]
    assert memd.call("auto_recall", session="t", prompt=ASK, project="elsewhere")["context"] == ""


def test_an_unhelpful_mark_spares_other_prompts(memd):
    note = memd.remember(NOTE)
    for prompt in ("how do I run the tests?", "resize the thumbnails"):
        memd.call("mark_unhelpful", id=note, prompt=prompt)
    assert NOTE in ask(memd)["context"]
    memd.call("mark_unhelpful", id=note)
    memd.restart()
    assert ask(memd, session="t")["context"] == ""
