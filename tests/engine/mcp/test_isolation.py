"""No tool crosses a project's isolation, by id or by name."""

import pytest

from memd_client import RemoteError
from tests.support.agent import checkout

SECRET = "The quokka launch is set for the ninth of May."


@pytest.fixture
def memd(home):
    return home.start(model=False, MEMD_PROJECTS_ISOLATED="secret")


def tool(home, project, name, /, **arguments):
    return home.call("call_tool", name=name, arguments=arguments, cwd=str(checkout(home, project)))["text"]


@pytest.mark.parametrize(("owner", "caller"), [("secret", "shop"), ("shop", "secret")])
def test_no_tool_reaches_a_record_by_its_id(memd, owner, caller):
    note = memd.remember(SECRET, project=str(checkout(memd, owner)))
    memd.call("contest", id=note)
    memd.write_session("talk", {"text": SECRET, "project": owner})
    memd.call("settle")
    message = memd.call("list", kind="message", project=owner)["records"][0]["id"]
    for name, arguments in (
        *((name, {"id": record}) for name in ("get", "forget") for record in (note, message)),
        ("resolve", {"id": note}),
        ("remember", {"text": "The launch is off.", "supersedes": [note]}),
    ):
        with pytest.raises(RemoteError, match="not_found"):
            tool(memd, caller, name, **arguments)
    tool(memd, caller, "observe_memory_usage", memory_ids=[note])
    after = memd.call("get", id=note)  # the user's own call may
    assert after["contested"] and not {"use_count", "outdated"} & after.keys()
    assert "quokka" in tool(memd, owner, "get", id=note)
    tool(memd, owner, "forget", id=message)


@pytest.mark.parametrize("spelling", ["name", "capitals", "key", "folder"])
def test_remember_does_not_write_into_an_isolated_project_from_outside(memd, spelling):
    folder = str(checkout(memd, "secret"))
    key = memd.call("get", id=memd.remember(SECRET, project=folder))["project_key"]
    project = {"name": "secret", "capitals": "SECRET", "key": key, "folder": folder}[spelling]
    with pytest.raises(RemoteError, match="forbidden"):
        tool(memd, "shop", "remember", text="The quokka launch is set for the tenth of May.", project=project)
    assert memd.call("list", project="secret")["total"] == 1


def test_a_visible_note_names_no_hidden_one(memd):
    public = memd.remember("Launches are announced a week ahead.")
    hidden = memd.remember(SECRET, project="secret", related=[public])
    elsewhere = memd.remember("The shop launches in June.", project="shop", related=[public])
    memd.call("contest", id=public, rival=hidden)
    assert elsewhere in (from_shop := tool(memd, "shop", "get", id=public)) and hidden not in from_shop
    assert elsewhere not in tool(memd, "secret", "get", id=public)
    assert hidden not in tool(memd, "shop", "resolve")
    with pytest.raises(RemoteError, match="forbidden"):
        tool(memd, "shop", "resolve", id=public)
    assert memd.call("get", id=hidden)["contested"]


def test_an_isolated_project_does_not_take_a_global_note_from_the_others(memd):
    public = memd.remember("Launches are announced a week ahead.")
    with pytest.raises(RemoteError, match="forbidden"):
        tool(memd, "secret", "remember", text="Launches are not announced.", supersedes=[public])
    assert "outdated" not in memd.call("get", id=public)
