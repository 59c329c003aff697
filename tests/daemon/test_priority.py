import sqlite3
from contextlib import ExitStack, closing

from tests.daemon.raw import Raw, request
from tests.daemon.test_crowding import has_spoken


def test_a_tools_recall_does_not_queue_behind_slow_calls(home):
    home.start(model=False).remember("The walrus colony is counted by drone.")
    with ExitStack() as stack, closing(sqlite3.connect(home.memd_home / "memd.db")) as other_program:
        other_program.execute("BEGIN IMMEDIATE")
        crowd = [stack.enter_context(Raw(home)).say(request("remember", text=f"T-{number}")) for number in range(60)]
        home.call("status")  # by now they have all been read
        assert "drone" in home.call("call_tool", name="recall", arguments={"query": "walrus"})["text"]
        assert sum(map(has_spoken, crowd)) < 10  # in the order of arrival, most would have failed first
