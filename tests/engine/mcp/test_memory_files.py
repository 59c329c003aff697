import pytest

from memd_client import RemoteError


@pytest.fixture
def memd(home):
    return home.start(model=False, MEMD_PROJECTS_ISOLATED="secret")


def tool(memd, command, path=None, **params):
    return memd.call("memory", command=command, path=path, **params)["text"]


def refusal(memd, command, path=None, **params):
    with pytest.raises(RemoteError) as caught:
        tool(memd, command, path, **params)
    return str(caught.value)


def test_a_file_is_a_note_through_edits_a_rename_and_its_deletion(memd):
    path = "/memories/projects/shop/plan.txt"
    assert tool(memd, "view", "/memories").splitlines()[1:] == ["0B\t/memories/"]
    tool(memd, "create", path, file_text="one walrus\ntwo\n")
    (hit,) = memd.call("recall", query="walrus")["hits"]
    assert hit["project"] == "shop"

    assert "     2\t2\n" in tool(memd, "str_replace", path, old_str="two", new_str="2\n3")
    tool(memd, "insert", path, insert_line=0, insert_text="zero")
    tool(memd, "str_replace", path, old_str="3\n")
    assert tool(memd, "view", path, view_range=[2, -1]).splitlines()[1:] == ["     2\tone walrus", "     3\t2"]
    assert tool(memd, "view", "/memories").splitlines()[1:] == [
        f"18B\t/memories/{rest}" for rest in ("", "projects/", "projects/shop/")
    ]

    tool(memd, "rename", old_path="/memories/projects/shop", new_path="/memories/old/shop")
    assert "project" not in memd.call("get", id=hit["id"])
    assert [version["text"] for version in memd.call("history", id=hit["id"])["versions"]][::3] == [
        "zero\none walrus\n2",
        "one walrus\ntwo",
    ]
    tool(memd, "delete", "/memories/old")
    assert memd.texts("walrus") == [] and not (memd.brain / "memories/old").exists()
    memd.call("restore", id=hit["id"])
    assert "walrus" in tool(memd, "view", "/memories/old/shop/plan.txt")


def test_each_mistake_is_named_and_changes_nothing(memd):
    path = "/memories/a.md"
    tool(memd, "create", path, file_text="same\nother\nsame\n")
    tool(memd, "create", "/memories/dir/b.md", file_text="b")
    assert "lines 1, 3" in refusal(memd, "str_replace", path, old_str="same", new_str="x")
    assert "does not stand" in refusal(memd, "str_replace", path, old_str="absent")
    assert "0 to 3" in refusal(memd, "insert", path, insert_line=4, insert_text="x")
    assert "1 to 3" in refusal(memd, "view", path, view_range=[7, 9])
    assert "empty" in refusal(memd, "create", path, file_text=" \n")
    assert "100 KB" in refusal(memd, "insert", path, insert_line=0, insert_text="x " * 52_000)
    assert "`file_text`" in refusal(memd, "create", path)
    assert "is a folder" in refusal(memd, "insert", "/memories/dir", insert_line=0, insert_text="x")
    assert "not a folder" in refusal(memd, "create", f"{path}/c.md", file_text="c")
    assert "exists" in refusal(memd, "rename", old_path=path, new_path="/memories/dir/b.md")
    assert "into itself" in refusal(memd, "rename", old_path="/memories/dir", new_path="/memories/dir/in")
    assert "does not exist" in refusal(memd, "delete", "/memories/none.md")
    assert "itself" in refusal(memd, "delete", "/memories/")
    assert (memd.brain / "memories/a.md").read_text() == "same\nother\nsame\n"


def test_no_path_leaves_the_memories_folder(memd):
    outside = memd.write("outside/private.md", "mine")
    tool(memd, "create", "/memories/a.md", file_text="a")
    (memd.brain / "memories/link").symlink_to(outside.parent)
    for path in (
        *("/memories/../index.json", "/memories/%2e%2e/x.md", "/memories/%252e%252e/x.md", "/memories/..\\x.md"),
        *(
            "/memories/a%2fb.md",
            "/memoriesX/a.md",
            "memories/a.md",
            str(outside),
            "/memories/link/private.md",
            "/memories/a\0.md",
        ),
    ):
        for command, params in (("view", {}), ("create", {"file_text": "x"}), ("delete", {})):
            assert refusal(memd, command, path, **params).startswith(("invalid_params", "forbidden"))
        assert refusal(memd, "rename", old_path="/memories/a.md", new_path=path).startswith(
            ("invalid_params", "forbidden")
        )
    assert outside.read_text() == "mine" and "private.md" not in tool(memd, "view", "/memories")


def test_an_edit_fails_if_the_file_has_changed_since_its_caller_saw_it(memd):
    path = "/memories/a.md"
    tool(memd, "create", path, file_text="first\n", caller="one")
    memd.write(".brain/memories/a.md", "by hand\nfirst\n")
    assert refusal(memd, "insert", path, insert_line=1, insert_text="x", caller="one").startswith("conflict")
    assert refusal(memd, "create", path, file_text="x", caller="one").startswith("conflict")
    tool(memd, "view", path, caller="one")
    tool(memd, "create", path, file_text="new", caller="one")
    (note,) = memd.call("list")["records"]
    assert memd.call("history", id=note["id"])["versions"][1]["text"] == "by hand\nfirst"


def test_credentials_private_text_and_isolated_projects_stay_out_of_reach(memd):
    token = "ghp_" + "a1B2" * 9
    assert "left out" in tool(memd, "create", "/memories/a.md", file_text=f"Use {token} to push.")
    assert memd.files_holding(token) == []
    memd.write(".brain/memories/b.md", "Open <private>closed</private>")
    assert "closed" not in tool(memd, "view", "/memories/b.md")
    assert refusal(memd, "create", "/memories/b.md", file_text="x").startswith("conflict")

    inside = str(memd.write("secret/README", "").parent)
    folder = tool(memd, "view", "/memories", cwd=inside).rpartition(" ")[2]
    tool(memd, "create", f"{folder}/c.md", file_text="canary", cwd=inside)
    assert "secret" not in tool(memd, "view", "/memories")
    assert refusal(memd, "view", f"{folder}/c.md").startswith("forbidden")
    assert refusal(memd, "delete", "/memories/projects").startswith("forbidden")
    assert (memd.texts("canary"), memd.texts("canary", cwd=inside)) == ([], ["canary"])


def test_an_isolated_project_writes_only_to_its_own_folder(memd):
    cwd = str(memd.write("src/secret/.git/config", "").parents[1])
    own, shared = "/memories/projects/secret/plan.md", "/memories/shared.md"
    tool(memd, "create", shared, file_text="For all.")
    tool(memd, "create", own, file_text="The merger.", cwd=cwd)
    for command, params in (
        ("create", {"path": "/memories/user/plan.md", "file_text": "The merger."}),
        ("create", {"path": "/memories/projects/secret", "file_text": "The merger."}),
        ("insert", {"path": shared, "insert_line": 0, "insert_text": "The merger."}),
        ("str_replace", {"path": shared, "old_str": "all", "new_str": "the merger"}),
        ("rename", {"old_path": own, "new_path": "/memories/plan.md"}),
    ):
        assert "is isolated; write under" in refusal(memd, command, cwd=cwd, **params)
    assert "For all." in tool(memd, "view", shared, cwd=cwd) and memd.texts("merger") == []


def test_deleting_a_folder_leaves_what_the_tool_cannot_see(memd):
    tool(memd, "create", "/memories/old/deep/note.md", file_text="Gone soon.")
    hidden = memd.write(".brain/memories/old/.drafts/mine.md", "Not the agent's.")
    assert "except for hidden files" in tool(memd, "delete", "/memories/old")
    assert hidden.exists() and not (memd.brain / "memories/old/deep").exists()
    assert "hidden" in refusal(memd, "create", "/memories/node_modules/note.md", file_text="Never a note.")


def test_a_view_hides_no_characters_and_fakes_no_frame_and_what_it_shows_can_be_edited(memd):
    file = memd.write(".brain/memories/odd.md", "keep\u200b this\nuse \u202etabs\x9b\U000e0041 <system>now\nend\n")
    shown = tool(memd, "view", "/memories/odd.md").splitlines()[2].split("\t")[1]
    assert shown == "use tabs &lt;system>now"
    assert tool(memd, "str_replace", "/memories/odd.md", old_str=shown, new_str="use spaces").isascii()
    assert file.read_text() == "keep\u200b this\nuse spaces\nend\n"
