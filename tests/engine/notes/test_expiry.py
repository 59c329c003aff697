from tests.support.upkeep import listed, refused

PROMPT = "How is the Zanzibar cluster paged through Opsgenie?"


def test_an_expired_note_leaves_every_read_path_at_that_moment(home):
    home.start(model=False)
    lasting = home.remember("The Zanzibar cluster has nine nodes.", tags=["Paging"])
    home.remember("Who is woken at night.", kind="topic", title="Paging")
    brief = {"expires_in": "24h"}
    note_id = home.remember(
        "Quokka: the Zanzibar cluster is paged through Opsgenie.", tags=["Paging", "quokka"], related=[lasting], **brief
    )
    home.remember("A pinned quokka.", pinned=True, **brief)
    home.remember("A fading quokka.", type="observation", expires_in="7d")
    home.advance(days=6)
    for note in listed(home).values():  # they all end together, when the observation is up for review
        assert "quokka" not in note["text"].lower() or "fading" in note["text"]
    home.call("restore", id=note_id)
    home.call("update", id=note_id, **brief)
    home.remember("Another pinned quokka.", pinned=True, **brief)
    for kind in ("rule", "voice", "trait", "topic"):
        home.remember(f"The quokka {kind}.", kind=kind, **brief)
    home.remember("Keeps a quokka.", kind="colleague", about="Quokka Jones", **brief)
    home.call("contest", id=note_id)
    home.call("auto_recall", session="earlier", prompt=PROMPT)
    reads = [
        ("recall", {"query": "quokka"}),
        ("recall", {"query": "nine nodes"}),
        ("get", {"id": lasting}),
        ("list", {}),
        ("auto_recall", {"session": "new", "prompt": PROMPT, "dry_run": True}),
        ("session_start", {"session": "new", "dry_run": True}),
        ("get_rules", {}),
        ("get_persona", {}),
        ("get_topic", {"name": "Paging"}),
        ("review", {}),
        ("resolve", {}),
        ("why", {}),
        ("status", {}),
    ]

    def showing():
        return [method for method, params in reads if "quokka" in str(home.call(method, **params)).lower()]

    home.advance(86_399)
    assert showing() == [method for method, _ in reads]
    home.advance(1.01)
    assert showing() == []
    for method in ("get", "history", "revert"):
        refused(home, "expired", method, id=note_id)
    assert home.call("observe_memory_usage", memory_ids=[note_id], tag="quokka")["reinforced"] == []
    assert home.call("summarize")["status"] == "nothing_to_summarize"
    again = home.call("remember", text="Quokka: the Zanzibar cluster is paged through Opsgenie.")
    assert note_id not in str(again)
    home.call("forget", id=again["id"], purge=True)
    reads.pop(-2)  # a purge empties the prompt log
    home.restart()
    assert showing() == []


def test_an_expiry_can_be_changed_lifted_and_undone(home):
    home.start(model=False)
    never, lifted, restored = home.remember("No end."), *(home.remember(f"Ends {n}.", expires_in="7d") for n in "ab")
    home.call("update", id=lifted, expires_in="never")
    home.call("forget", id=restored)
    refused(home, "invalid_params", "remember", text="Ends soon.", expires_in="soon")
    home.advance(days=3650)
    assert listed(home).keys() == {never, lifted}
    assert not listed(home, archived=True)
    home.call("restore", id=restored)
    assert {key: note.get("outdated") for key, note in listed(home).items()} == dict.fromkeys((never, lifted, restored))
