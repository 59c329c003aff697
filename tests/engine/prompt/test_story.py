"""Three days in two projects, through the real hook and daemon. A failure's traceback names the chapter."""

import json
import os
from datetime import UTC, datetime

from tests.support.agent import Agent, checkout

MONDAY = datetime(2027, 3, 1, 9, tzinfo=UTC).timestamp()
PAST_THE_COOLDOWN = 301

CACHE = "The product cache is Redis with a 15 minute TTL, set in src/cache.py."
ASK_CACHE = "what TTL does the Redis product cache have?"
INVOICES = "Invoice numbers come from the Postgres sequence invoice_seq and must have no gaps."
ASK_INVOICES = "which Postgres sequence do invoice numbers come from?"
WEBHOOKS = "Stripe webhooks are verified with the signing secret before the payload is parsed."
ASK_WEBHOOKS = "how are Stripe webhooks verified with the signing secret?"
THUMBNAILS = "Thumbnails are resized with libvips to 320 pixels wide and stored as WebP."
ASK_THUMBNAILS = "how are thumbnails resized with libvips and stored?"
FIRMWARE = "The sensor firmware is flashed over SWD with probe-rs at 4 MHz."
ASK_FIRMWARE = "how is the sensor firmware flashed over SWD?"
PINNED = "Never force-push to a shared branch."
VOICE, TRAIT = "Short sentences, British spelling.", "Knows Go well and is new to Python."
RULE = "Every database migration needs a tested rollback script."


class Story:
    def __init__(self, home):
        self.home, self.shop, self.probe = home, checkout(home, "shop"), checkout(home, "probe")

    def note(self, text, **params):
        return self.home.remember(text, project=str(self.shop), **params)

    def configure(self, *options):
        self.agent.run("memd", "auto-recall", *options)

    def session(self, name, folder=None):
        self.agent = Agent(self.home, name, folder or self.shop)
        return self.agent

    def write_file(self, path):
        os.utime(self.home.write(f"shop/{path}", "pass\n"), (self.home.now, self.home.now))

    def uses(self, note_id):
        return self.home.call("get", id=note_id).get("use_count", 0)

    def contexts(self):
        return json.loads((self.home.brain / "contexts.json").read_text())["sessions"]


def test_three_days_in_two_projects(home):
    home.set_clock(MONDAY)
    story = Story(home.start())
    for day in (MONDAY_CHAPTERS, TUESDAY_CHAPTERS, WEDNESDAY_CHAPTERS):
        for chapter in day:
            chapter(story)
        home.advance(days=1)
    assert "call failed" not in home.log()


def the_user_writes_notes_rules_and_personas(story):
    story.write_file("src/cache.py")
    story.cache, story.invoices = story.note(CACHE), story.note(INVOICES)
    story.webhooks, story.thumbnails = story.note(WEBHOOKS), story.note(THUMBNAILS)
    story.firmware = story.home.remember(FIRMWARE, project=str(story.probe))
    memd = story.session("monday").run
    memd("memd", "remember", "--pin", PINNED)
    memd("memd", "voice", VOICE)
    memd("memd", "trait", TRAIT)
    memd("memd", "colleague", "Priya Nair", "Owns billing and reviews payment changes.")
    memd("memd", "trait", "--about", "Priya Nair", "Wants small pull requests.")
    memd("memd", "rule", "-p", ".", "Database migrations", RULE)
    story.note("Everything between the basket and the receipt.", kind="topic", title="Checkout flow")
    checkout_flow = story.home.call("get_topic", name="checkout flow", cwd=str(story.shop))["topic"]["id"]
    story.note("VAT rates by country.", kind="topic", title="Sales tax", related=[checkout_flow])


def the_briefing_opens_a_session(story):
    briefing = story.agent.start()
    for expected in (str(story.shop), PINNED, VOICE, TRAIT, story.cache, story.invoices, "Database migrations"):
        assert expected in briefing
    assert story.firmware not in briefing and "last session" not in briefing
    assert story.agent.start("resume") == ""
    assert FIRMWARE in Agent(story.home, "other", story.shop).follow(
        briefing.replace("monday", "other"), "memd recall", QUERY="firmware"
    )


def a_question_brings_its_note_and_reinforces_it(story):
    block = story.agent.ask(ASK_CACHE)
    assert f"[{story.cache} · 2027-03-01 · note]\n> {CACHE}" in block
    assert not any(other in block for other in (INVOICES, VOICE, TRAIT, "Since then"))
    assert story.uses(story.cache) == 1


def thanks_and_unrelated_prompts_bring_nothing(story):
    assert story.agent.ask("ok, thanks") == ""
    assert story.agent.why()["reason"] == "no_trigger"
    assert story.agent.ask("write a haiku about autumn rain") == ""
    assert story.agent.why()["reason"] == "no_match"


def the_cooldown_holds_back_the_same_topic_but_not_a_new_one(story):
    warming = story.note("The Redis product cache is warmed after a deploy, so that its TTL starts afresh.")
    ask = "is the Redis product cache warmed after a deploy?"
    assert story.agent.ask(ask) == ""
    assert outcomes(story)[warming] == "held back by the cooldown"
    assert INVOICES in story.agent.ask(ASK_INVOICES)
    block = story.agent.ask(ask, after=PAST_THE_COOLDOWN)
    assert warming in block and CACHE not in block
    assert story.uses(story.cache) == 1
    story.agent.run("memd", "forget", warming)
    assert f"{warming}, given earlier, was withdrawn" in story.agent.ask("ok")
    assert story.agent.ask("ok") == ""


def a_follow_up_is_searched_with_the_last_reply(story):
    story.agent.reply("Shall I check that Stripe webhooks are verified with the signing secret?")
    assert WEBHOOKS in story.agent.ask("go ahead and do it")
    assert story.agent.why()["trigger"] == "follow-up"


def a_question_about_the_past_is_told_when_there_is_nothing(story):
    block = story.agent.ask("did we ever benchmark the Kafka consumers?")
    assert block == "<memd-memory>\nA search of earlier sessions and notes found nothing on this.\n</memd-memory>"


def a_rule_is_named_once_with_the_call_that_fetches_it(story):
    ask = "write a database migration with a rollback script"
    block = story.agent.ask(ask)
    assert '"Database migrations"' in block and RULE not in block
    assert RULE in story.agent.follow(block, "memd rules")
    assert story.agent.ask(ask, after=PAST_THE_COOLDOWN) == ""


def a_colleague_is_introduced_when_named(story):
    block = story.agent.ask("draft a birthday message for Priya")
    assert "1 trait" in block and "Owns billing" in block and "small pull requests" not in block
    assert "small pull requests" in story.agent.follow(block, "memd persona")
    assert story.agent.ask("make it rhyme, Priya likes limericks") == ""


def related_topics_are_named_but_not_the_current_one(story):
    story.note("The checkout flow keeps the basket in a cookie.")
    block = story.agent.ask("does the checkout flow keep the basket in a cookie?")
    assert 'Related topics: "Sales tax".' in block and "receipt" not in block
    assert "VAT rates" in story.agent.follow(block, "memd topic", TITLE="Sales tax")


def the_session_ends_in_contexts_json(story):
    story.agent.reply("Yes, in a cookie.")
    story.agent.end()
    [context] = story.contexts()
    assert (context["project"], context["summary"], context["task_type"]) == ("shop", ASK_CACHE, "implementing")
    assert "basket" in context["topics"] and context["timestamp"].startswith("2027-03-01")


def the_other_project_has_its_own_notes(story):
    briefing = story.session("tuesday-probe", story.probe).start()
    assert story.firmware in briefing and PINNED in briefing
    assert story.cache not in briefing and ASK_CACHE not in briefing and "migrations" not in briefing
    assert FIRMWARE in story.agent.ask(ASK_FIRMWARE)


def a_session_that_falls_idle_is_saved_too(story):
    story.home.advance(3600)
    story.home.call("upkeep")
    assert [context["project"] for context in story.contexts()] == ["shop", "probe"]


def the_briefing_recalls_the_last_session_here(story):
    briefing = story.session("tuesday").start()
    assert "on 2027-03-01 with claude-code" in briefing and f"> 03-01 {ASK_CACHE}" in briefing
    assert "keep the basket in a cookie?" in briefing and "> Agent: Yes, in a cookie." in briefing
    assert ASK_FIRMWARE not in briefing


def a_note_says_that_its_file_has_changed(story):
    story.write_file("src/cache.py")
    assert "Since then: src/cache.py has changed." in story.agent.ask(ASK_CACHE)


def deliveries_outlast_a_restart(story):
    assert INVOICES in story.agent.ask(ASK_INVOICES)
    story.home.restart()
    assert story.agent.ask(ASK_INVOICES, after=PAST_THE_COOLDOWN) == ""
    assert outcomes(story)[story.invoices] == "already delivered"


def an_edited_note_comes_again(story):
    story.agent.run("memd", "edit", story.invoices, f"{INVOICES} Credit notes share it.")
    story.home.call("settle")
    block = story.agent.ask(ASK_INVOICES)
    assert "changed since it was read" in block and "Credit notes share it." in block


def a_replaced_note_is_noticed_once_with_its_replacement(story):
    text = "Invoice numbers come from the Postgres sequence billing_seq since the ledger rewrite."
    new = story.note(text, supersedes=[story.invoices])
    block = story.agent.ask("thanks")
    assert f"{story.invoices}, given earlier, is no longer current. {new} replaces it." in block and text in block
    assert story.agent.ask(ASK_INVOICES, after=PAST_THE_COOLDOWN) == ""


def a_contested_note_is_noticed_and_the_answer_saved(story):
    rival = story.note("The product cache is Memcached.")
    story.agent.run("memd", "contest", story.cache, rival)
    block = story.agent.ask("ok")
    assert f"{story.cache}, given earlier, is contested by {rival}." in block and "Memcached" in block
    story.agent.follow(block, "memd resolve", ID=story.cache)
    assert f"{rival}, given earlier, is no longer current. {story.cache} replaces it." in story.agent.ask("ok")
    assert story.agent.ask("ok") == ""


def a_new_voice_is_given_once(story):
    story.agent.run("memd", "voice", "Plain words and no headings.")
    block = story.agent.ask("thanks")
    assert block.count("Plain words and no headings.") == 1 and "Notice" not in block
    assert story.agent.ask("thanks") == ""


def compaction_starts_deliveries_afresh(story):
    briefing = story.agent.compact()
    assert TRAIT in briefing and PINNED in briefing and "last session" not in briefing
    (story.shop / "src/cache.py").unlink()
    block = story.agent.ask(ASK_CACHE)
    assert CACHE in block and "src/cache.py is gone" in block and TRAIT not in block
    story.agent.end()


def the_briefing_lists_earlier_sessions_too(story):
    briefing = story.session("wednesday").start()
    assert "The last work here, on 2027-03-02" in briefing and "\n> 03-01 " in briefing


def silent_mode_only_reinforces(story):
    story.configure("--mode", "silent")
    before = story.uses(story.webhooks)
    assert story.agent.ask(ASK_WEBHOOKS) == ""
    assert story.uses(story.webhooks) == before + 1


def interactive_mode_offers_a_count(story):
    story.configure("--mode", "interactive")
    block = story.agent.ask(ASK_WEBHOOKS)
    assert "1 record matches" in block and "Stripe" not in block
    assert WEBHOOKS in story.agent.follow(block, "memd show")
    assert WEBHOOKS in story.agent.follow(block, "memd show --session")
    assert story.agent.ask(ASK_WEBHOOKS, after=PAST_THE_COOLDOWN) == ""


def pointer_mode_lists_ids_and_reading_one_delivers_it(story):
    story.configure("--mode", "pointer")
    story.agent.run("memd", "edit", story.thumbnails, "--title", "Thumbnails")
    story.home.call("settle")
    block = story.agent.ask(ASK_THUMBNAILS)
    assert f'Never delivered (1):\n- {story.thumbnails} "Thumbnails"' in block and "libvips" not in block
    assert THUMBNAILS in story.agent.follow(block, "memd show", ID=story.thumbnails)
    story.configure("--reset")
    assert story.agent.ask(ASK_THUMBNAILS, after=PAST_THE_COOLDOWN) == ""


def why_explains_and_an_unhelpful_note_comes_up_less(story):
    assert CACHE in story.agent.ask(ASK_CACHE)
    explained = story.agent.run("memd", "why")
    assert f"> {ASK_CACHE}" in explained and f"{story.cache}  shown" in explained and "already delivered" in explained
    story.agent.run("memd", "unhelpful", story.cache)
    story.session("wednesday-late").start()
    assert story.agent.ask(ASK_CACHE) == ""
    assert outcomes(story)[story.cache] == "marked unhelpful for such prompts"
    story.agent.run("memd", "unhelpful", "--undo", story.cache)
    assert CACHE in story.agent.ask(ASK_CACHE)


def outcomes(story):
    return {found["id"]: found["outcome"] for found in story.agent.why()["considered"]}


MONDAY_CHAPTERS = (
    the_user_writes_notes_rules_and_personas,
    the_briefing_opens_a_session,
    a_question_brings_its_note_and_reinforces_it,
    thanks_and_unrelated_prompts_bring_nothing,
    the_cooldown_holds_back_the_same_topic_but_not_a_new_one,
    a_follow_up_is_searched_with_the_last_reply,
    a_question_about_the_past_is_told_when_there_is_nothing,
    a_rule_is_named_once_with_the_call_that_fetches_it,
    a_colleague_is_introduced_when_named,
    related_topics_are_named_but_not_the_current_one,
    the_session_ends_in_contexts_json,
)
TUESDAY_CHAPTERS = (
    the_other_project_has_its_own_notes,
    a_session_that_falls_idle_is_saved_too,
    the_briefing_recalls_the_last_session_here,
    a_note_says_that_its_file_has_changed,
    deliveries_outlast_a_restart,
    an_edited_note_comes_again,
    a_replaced_note_is_noticed_once_with_its_replacement,
    a_contested_note_is_noticed_and_the_answer_saved,
    a_new_voice_is_given_once,
    compaction_starts_deliveries_afresh,
)
WEDNESDAY_CHAPTERS = (
    the_briefing_lists_earlier_sessions_too,
    silent_mode_only_reinforces,
    interactive_mode_offers_a_count,
    pointer_mode_lists_ids_and_reading_one_delivers_it,
    why_explains_and_an_unhelpful_note_comes_up_less,
)
