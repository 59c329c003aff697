"""What was stored under earlier rules: finding its secrets, and reading its transcripts again."""

import json
import sqlite3

from memd.core.index_keys import message_id
from memd.core.text.sanitize import text_for_id

SECRET = "Fake" + "Wren" + "2024!"
MISSED = f"The router takes ADMIN_PW={SECRET} since May."
# What memd 0.2 stored for each text.
STORED_BEFORE = {
    MISSED: MISSED,
    "It has token: GrantV2Response as its type.": "It has token: [redacted] as its type.",
    "The log says <private> for the host.": "The log says",
}


def write_transcript(home, name):
    lines = ({"session": "s", "id": str(n), "role": "user", "text": text} for n, text in enumerate(STORED_BEFORE))
    return str(home.write(name, "".join(json.dumps(line) + "\n" for line in lines)))


def test_ids_are_those_of_the_earlier_rules_so_nothing_is_stored_twice_or_comes_back(home):
    assert {text: text_for_id(text) for text in STORED_BEFORE} == STORED_BEFORE
    ids = [message_id("s", str(n), "", text) for n, text in enumerate(STORED_BEFORE.values())]
    home.start(model=False)
    home.call("ingest", paths=[write_transcript(home, "first.jsonl")])
    home.call("forget", id=ids[1], purge=True)

    home.call("ingest", paths=[write_transcript(home, "copy.jsonl")])

    assert {one["id"]: one["text"] for one in home.call("list", kind="message")["records"]} == {
        ids[0]: MISSED.replace(SECRET, "[redacted]"),
        ids[2]: "The log says <private> for the host.",
    }


def test_doctor_shows_where_a_secret_is_and_erases_it_only_when_told(home):
    home.start(model=False)
    home.call("ingest", paths=[write_transcript(home, "first.jsonl")])
    home.stop()
    with sqlite3.connect(next((home.path / "memd").rglob("memd.db"))) as database:
        [(record_id,)] = database.execute("UPDATE messages SET text = ? WHERE source_id = '0' RETURNING id", (MISSED,))
    database.close()
    home.start(model=False)

    for flags in ((), ("--json",)):
        shown = home.run("memd", "doctor", "--secrets", *flags)
        assert shown.returncode == 1 and record_id in shown.stdout and "ADMIN_PW=[redacted]" in shown.stdout
        assert "Wren" not in shown.stdout + shown.stderr
    assert home.files_holding(SECRET)

    assert home.run("memd", "doctor", "--secrets", "--yes").returncode == 0
    assert [path for path in home.files_holding(SECRET) if "first.jsonl" not in str(path)] == []
    assert home.call("find_secrets") == {"secrets": [], "total": 0}


def test_the_scan_covers_the_kept_versions_of_a_deleted_note(home):
    note = home.start(model=False).remember("The router is in the hall.")
    next(home.brain.rglob("the-router*.md")).unlink()
    home.call("settle")
    home.stop()
    with sqlite3.connect(next((home.path / "memd").rglob("memd.db"))) as database:
        database.execute("UPDATE versions SET text = ?", (MISSED,))
    database.close()
    [found] = home.start(model=False).call("find_secrets")["secrets"]
    assert (found["text"], [place["id"] for place in found["places"]]) == (SECRET, [note])
