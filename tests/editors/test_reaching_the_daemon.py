"""A daemon that is elsewhere, down or stuck."""

import signal
import socket

import pytest

from tests.support.home import eventually

TEXT = "Größe is kept\nin two lines"


def notes(home):
    return [note["text"] for note in home.call("list")["records"]] if home.is_up() else []


def test_a_stopped_daemon_is_started_and_gets_the_selection(editor, home):
    home.start(model=False).stop(signal.SIGKILL)  # which leaves its socket behind
    [message] = editor.do("remember", home.write("a.txt", TEXT)).messages
    assert message.startswith("memd: Remembered")
    assert notes(home) == [TEXT]


def test_a_selection_is_kept_when_the_editor_quits_before_the_daemon_is_up(editor, home):
    assert editor.do("remember", home.write("shop/a.txt", TEXT), quit=True).messages == []
    assert eventually(lambda: notes(home)) == [TEXT]
    assert home.call("list")["records"][0]["project"] == "shop"


def test_a_daemon_that_cannot_start_costs_one_line_and_no_text(editor, home):
    file = home.write("a.txt", TEXT)
    missing = editor.do("remember", file, program="/missing/%s/memd")
    home.write("memd/config.toml", "not toml")
    broken = editor.do("remember", file)

    for seen, cause in ((missing, "memd: can't run /missing/%s/memd"), (broken, "memd: the daemon did not start")):
        [message] = seen.messages
        assert message.startswith(cause)
        assert "\n" not in message
        assert seen.rescued == TEXT


def test_a_daemon_that_never_answers_does_not_block_the_editor(editor, home):
    home.memd_home.mkdir()
    with socket.socket(socket.AF_UNIX) as mute:
        mute.bind(str(home.socket))
        mute.listen()
        recall = editor.do("recall", query="quokka", timeout=1)
        remember = editor.do("remember", home.write("a.txt", TEXT), timeout=1)
    assert recall.events == remember.events == ["editor ran", "message"]
    assert recall.messages == ["memd: no answer from the daemon in 1 s"]
    assert remember.rescued == TEXT


@pytest.mark.parametrize(
    "variables",
    [{"MEMD_HOME": "", "MEMD_SOCKET": ""}, {"MEMD_HOME": "~/missing/../$HOME/"}, {"MEMD_SOCKET": "./own.sock"}],
)
def test_neovim_finds_the_socket_without_the_program(nvim, home, variables):
    home.env |= variables
    assert home.run("memd", "remember", "Feed the quokka.").returncode == 0
    seen = nvim.do("recall", query="quokka", program="/missing/memd")
    assert (len(seen.choices), seen.messages) == (1, [])


def test_neovim_asks_for_the_socket_of_a_very_deep_home(nvim, home):
    home.env["MEMD_HOME"] = str(home.path / ("deep" * 30))
    try:
        assert home.run("memd", "remember", "Feed the quokka.").returncode == 0
        assert len(nvim.do("recall", query="quokka").choices) == 1
    finally:
        home.run("memd", "stop")
