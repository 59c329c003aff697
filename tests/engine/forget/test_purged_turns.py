from tests.support.upkeep import refused


def test_a_turn_is_purged_whole_and_alone(home):
    texts = ["Where is the ladder?", "Behind the shed.", "And the paint?", "Under the stairs."]
    home.write_session(
        "chores", *({"text": text, "role": ("user", "assistant")[at % 2]} for at, text in enumerate(texts))
    )
    home.start(model=False)
    (reply,) = (one["id"] for one in home.call("list", session="chores")["records"] if one["text"] == texts[1])
    refused(home, "invalid_params", "forget", id=reply, turn=True)
    assert home.call("forget", id=reply, purge=True, turn=True)["count"] == 2
    assert {one["text"] for one in home.call("list", session="chores")["records"]} == set(texts[2:])
