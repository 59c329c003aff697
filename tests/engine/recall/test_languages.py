"""Other languages, with the real models."""

import pytest

from bench import suites
from memd.config import MULTILINGUAL_MODEL, Model
from memd.index import model_files
from memd.index.transformer import Embedder

GERMAN = (
    "Die Zugangsdaten für das Lager liegen im Tresor und nicht auf dem Server.",
    "Der Zug nach Berlin fährt um acht Uhr ab.",
    "Die Katze muss am Abend gefüttert werden.",
)


def injected(home, prompt):
    return home.call("auto_recall", session=prompt, prompt=prompt, dry_run=True)["context"]


@pytest.fixture(scope="module")
def english_model():
    return Embedder(model_files.locate(Model().embedding), 1)


@pytest.mark.parametrize(
    ("notes", "unrelated", "related"),
    [
        (GERMAN, "Warum ist die Schrift auf dem Knopf nicht fett und das Bild so klein?", "wo ist der Tresor?"),
        (
            ("Ключи от склада лежат в сейфе.", "Поезд уходит в восемь."),
            "Что не так в этом цикле?",
            "где ключи от склада",
        ),
        (("倉庫の鍵は金庫にあります。", "電車は八時に出ます。"), "この変数はどこにありますか", "倉庫の鍵はどこですか"),
    ],
)
def test_an_english_model_matches_other_languages_by_their_telling_words(home, notes, unrelated, related):
    home.start()
    for note in notes:
        home.remember(note)
    assert injected(home, unrelated) == ""
    assert notes[0] in injected(home, related) and notes[1] not in injected(home, related)
    answer = home.call("recall", query=related)
    assert answer["mode"] == "words" and "only English" in answer["notice"]


def test_a_foreign_prompt_that_shares_no_word_brings_up_nothing(memd):
    for note in GERMAN:
        memd.remember(note)
    for prompt in "Beschreibe den Suchbaum", "Vereinfache die Schleifenbedingung", "ja, mach das bitte", "danke dir":
        assert injected(memd, prompt) == ""


def test_a_foreign_note_is_matched_by_words_alone_even_for_an_english_prompt(memd):
    foreign, english = "Ключи для Grafana лежат в сейфе у дежурного.", "The ferry leaves at eight."
    for note in foreign, english, *GERMAN:
        memd.remember(note)
    for _ in "as embedded", "as read from the cache":
        memd.call("settle")
        assert memd.call("status")["index"]["pending"] == 0
        assert foreign in injected(memd, "where is Grafana?")
        assert english in injected(memd, "when does the boat depart?")
        assert injected(memd, "tell me about German grammar") == ""
        memd.restart()


def test_only_text_that_the_model_reads_gets_a_vector(english_model):
    assert not english_model.embed_passage(GERMAN[0]).any()
    assert english_model.embed_passage("The ferry leaves at eight.").any()


def test_english_prompts_keep_their_vectors(english_model):
    notes = [note for _, rows, _ in suites.note_projects() for note in rows]
    prompts = [prompt for note in notes for prompt in note["related"] + note["same_words"]]
    prompts += ["kubectl rollout undo", "pnpm eslint tailwind", "teh webhok sendr is brokn", "src/über/straße.py"]
    prompts += ["Kraken websocket reconnect", "postgres autovacuum pgbouncer"]
    assert [prompt for prompt in prompts if not english_model.can_read(prompt)] == []


@pytest.mark.parametrize("prompt", ["Zugriffsrechte zuruecksetzen", "palvelin kaatuu jatkuvasti"])
def test_the_tokenizer_tells_a_language_without_listed_words_or_accents(english_model, prompt):
    assert not english_model.can_read(prompt)


def test_the_multilingual_model_finds_other_languages_by_meaning(home):
    if not model_files.locate(MULTILINGUAL_MODEL):
        model_files.fetch(MULTILINGUAL_MODEL)
    home.start(MEMD_MODEL_EMBEDDING=MULTILINGUAL_MODEL)
    for note in GERMAN:
        home.remember(note)
    for prompt in "Wann geht die Bahn in die deutsche Hauptstadt?", "¿A qué hora sale el tren?":
        assert GERMAN[1] in injected(home, prompt)
    assert injected(home, "Warum ist die Schrift auf dem Knopf nicht fett?") == ""
    assert home.call("status")["problems"] == []
