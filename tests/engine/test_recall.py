def test_a_paraphrase_finds_the_decision_and_the_archived_note_stays_hidden(home):
    memd = home.use_sample_brain().start()
    assert "Kafka" in memd.texts("message broker")[0]
    assert not [text for text in memd.texts("staging dashboard slow on Mondays", limit=200) if "Mondays" in text]
