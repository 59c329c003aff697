import signal


def test_a_snapshot_is_not_believed_once_the_records_have_changed(home):
    home.write_session("s1", "The heron goes.")
    home.start(model=False).restart()
    [heron] = home.ids("heron")

    home.call("forget", id=heron)
    assert home.restart(signal.SIGKILL).ids("heron") == []

    home.restart().write_session("s2", "The otter is new.")
    home.call("settle")
    assert home.restart(signal.SIGKILL).texts("otter") == ["The otter is new."]
