"""The log of prompts: the blocks in it, and marks on what was unhelpful."""

import pytest

NOTE = "Marlinspike is a knot tutor for phones, written in Kotlin."
ASKED = "which language is the marlinspike knot tutor written in?"


def ask(home, prompt, session, **params):
    return home.call("auto_recall", session=session, project="marlinspike", prompt=prompt, **params)


def last(home):
    return home.call("why", limit=1)["prompts"][0]


@pytest.mark.parametrize("by", ["number", "prompt"])
def test_a_mark_uses_the_logged_subject(memd, by):
    note = memd.remember(NOTE, project="marlinspike")
    for at, prompt in enumerate(["what is marlinspike?", "and so it is that we are to do it " * 7 + ASKED]):
        assert ask(memd, prompt, f"first{at}")["hits"]
        memd.call("mark_unhelpful", id=note, **{by: last(memd)[by]})
        assert last(memd)["considered"][0]["marked"]
        assert not ask(memd, prompt, f"second{at}")["hits"]
    assert memd.call("mark_unhelpful", id=note, undo=True, **{by: last(memd)[by]})["marks"] == 1
    assert ask(memd, ASKED, "third")["hits"] and not ask(memd, "what is marlinspike?", "fourth")["hits"]


def test_the_block_is_logged_and_goes_with_what_it_quotes(memd):
    note = memd.remember(f"{NOTE} Its store key is tern5520.", project="marlinspike")
    block = ask(memd, ASKED, "one")["context"]
    assert "tern5520" in block and last(memd)["block"] == block
    memd.call("forget", id=note)
    assert "tern5520" not in str(last(memd))
    memd.call("restore", id=note)
    memd.call("pause")
    ask(memd, ASKED, "two")
    assert last(memd)["session"] == "one"
    memd.call("erase_text", text="tern5520")
    assert memd.files_holding("tern5520") == []


def test_candidates_with_one_label_are_told_apart(memd):
    opening = (
        "The marlinspike knot tutor is written in a language that the team chose after a long look at the options, "
    )
    for end in ("namely Kotlin on Android phones.", "though its server side uses Elixir with Phoenix."):
        memd.remember(opening * 2 + end, project="marlinspike")
    ask(memd, ASKED, "one")
    one, other = last(memd)["considered"]
    assert one["label"] == other["label"] and ("Kotlin" in one["excerpt"]) != ("Kotlin" in other["excerpt"])
