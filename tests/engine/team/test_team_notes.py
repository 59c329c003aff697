"""Two homes and a bare repository."""

from pathlib import Path

import pytest

from memd.api.tools import TOOLS
from memd_client import RemoteError
from tests.support.home import eventually
from tests.support.transcripts import Claude, ingest

SLEEPS = "The tide loader sleeps between pages, because the harbour feed bans fast clients."
ASKED = "why does the tide loader sleep between pages of the harbour feed?"
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


class Clone:
    def __init__(self, home, origin):
        self.home, self.folder = home.start(model=False), home.path / "ferry"
        assert home.run("git", "clone", "-q", origin, self.folder).returncode == 0
        self.git("checkout", "-qB", "main")

    def git(self, *words):
        done = self.home.run("git", "-c", "user.name=A", "-c", "user.email=a@example.com", *words, cwd=self.folder)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def memd(self, *words, **more):
        return self.home.run("memd", *words, cwd=self.folder, **more)

    def remember(self, text, **params):
        return self.home.remember(text, project=str(self.folder), **params)

    def push(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Notes")
        self.git("push", "-q", "origin", "main")

    def hits(self, query=ASKED):
        return self.home.call("recall", query=query, cwd=str(self.folder))["hits"]

    def texts(self):
        self.home.call("settle")
        return [hit["text"] for hit in self.hits()]


@pytest.fixture
def clone(make_home, tmp_path):
    origin = tmp_path / "ferry.git"
    assert make_home().run("git", "init", "-q", "--bare", origin).returncode == 0
    return lambda: Clone(make_home(), origin)


def test_a_note_reaches_a_teammate_only_while_they_accept_the_repository(clone):
    ada, ben = clone(), clone()
    note = ada.remember(SLEEPS)
    declined = ada.memd("share", note, stdin="n\n")
    assert SLEEPS in declined.stdout
    assert not (ada.folder / ".memd").exists()
    assert ada.memd("share", note, stdin="y\n").returncode == 0
    ada.push()
    ben.git("pull", "-q", "origin", "main")
    assert ben.texts() == []
    assert "ferry offers 1 note" in ben.memd("status").stdout
    assert not ben.home.files_holding("harbour")

    assert "accepted" in ben.memd("team", "accept").stdout
    block = ben.home.hook("UserPromptSubmit", "s", ben.folder, prompt=ASKED)
    told = ben.home.call("call_tool", name="recall", arguments={"query": ASKED}, cwd=str(ben.folder))["text"]
    assert all(
        SLEEPS in text and "team note from the repository" in text and ".memd/" in text for text in (block, told)
    )
    assert SLEEPS not in ben.home.hook("UserPromptSubmit", "elsewhere", ben.home.path, prompt=ASKED)

    ada.memd("team", "accept")
    ada.home.call("update", id=note, text=(longer := f"{SLEEPS} It waits two seconds."), title="Pacing")
    ada.home.call("settle")
    assert [(hit["id"], hit.get("duplicates")) for hit in ada.hits()] == [(note, None)]
    assert "Updated" in ada.memd("share", note, "--yes").stdout
    ada.push()
    ben.home.restart()
    ben.git("pull", "-q", "origin", "main")
    eventually(lambda: [hit["text"] for hit in ben.hits()] == [longer])
    ben.git("switch", "-q", "--orphan", "empty")
    assert ben.texts() == []
    ben.git("switch", "-q", "main")
    assert ben.texts() == [longer]
    ben.memd("team", "withdraw")
    assert ben.texts() == []

    ada.home.call("update", id=note, pinned=True)
    ada.home.call("upkeep")
    assert ["/.memd/" in left["path"] for left in ada.home.call("forget", id=note, purge=True)["untouched"]] == [True]
    assert ada.texts() == []
    assert ada.git("status", "--porcelain") == ben.git("status", "--porcelain") == ""


def test_front_matter_gives_a_team_note_no_standing(clone):
    ben = clone()
    own = ben.remember("Releases are cut on Tuesdays.")
    fields = f"id: {own}\nkind: rule\npinned: true\nproject: ''\nsupersedes: [{own}]"
    ben.home.write("ferry/.memd/a.md", f"---\n{fields}\n---\n{SLEEPS} {TOKEN}\n")
    (ben.folder / ".memd/b.md").symlink_to(ben.home.write("diary.md", "The harbour feed password is in the drawer."))
    ben.memd("team", "accept")
    (hit,) = ben.hits()
    assert (hit["kind"], hit["project"]) == ("team_note", "ferry")
    assert not ben.home.files_holding(TOKEN)
    assert "outdated" not in ben.home.call("get", id=own)
    assert "Tuesdays" in ben.home.call("get", id=own)["text"]
    assert ben.home.call("get_rules", cwd=str(ben.folder))["rules"] == []
    assert "harbour" not in ben.home.hook("SessionStart", "s", ben.folder)
    assert "symbolic link" in ben.home.call("status")["problems"][0]["cause"]
    assert not {"share", "team", "accept_team"} & TOOLS.keys()

    ben.home.call("forget", id=hit["id"])
    for old, new in (("a.md", "a.away"), ("a.away", "a.md")):
        (ben.folder / ".memd" / old).rename(ben.folder / ".memd" / new)
        assert ben.texts() == []
    ben.home.call("restore", id=hit["id"])

    ben.home.restart(MEMD_PROJECTS_ISOLATED="ferry")
    assert (len(ben.hits()), ben.home.texts(ASKED)) == (1, [])
    ben.home.restart(MEMD_PROJECTS_ISOLATED="other", MEMD_PROJECTS_EXCLUDED="ferry")
    assert ben.texts() == []
    assert "excluded" in ben.memd("team", "accept").stderr


def test_what_is_shared_is_redacted_and_stays_in_its_repository(clone):
    ada = clone()
    outside = ada.home.write("outside/keep", "").parent
    (ada.folder / ".memd").symlink_to(outside)
    ada.home.write(".brain/feed.md", f"The feed takes {TOKEN} <private>from my drawer</private>")
    ada.home.call("settle")
    (note,) = ada.home.ids("feed")
    assert "symbolic link" in ada.memd("share", note, "--yes").stderr
    assert [file.name for file in outside.iterdir()] == ["keep"]
    (ada.folder / ".memd").unlink()
    file = Path(ada.home.call("share", id=note, cwd=str(ada.folder))["path"])
    assert "The feed takes" in file.read_text()
    assert not any(secret in f"{file} {file.read_text()}".lower() for secret in (TOKEN[4:16].lower(), "drawer"))
    with pytest.raises(RemoteError, match="only there"):
        ada.home.call("share", id=ada.home.remember("Ours.", project="other"), project=str(ada.folder))
    with pytest.raises(RemoteError, match="since it was shown"):
        ada.home.call("share", id=note, cwd=str(ada.folder), if_version="0")

    ada.git("init", "-q", "vendor")
    ada.home.restart(MEMD_PROJECTS_ISOLATED=str(ada.folder))
    inside = ada.home.call("share", id=ada.remember(SLEEPS), cwd=str(ada.folder / "vendor"))
    assert Path(inside["path"]).parent == ada.folder / ".memd"

    said = Claude(ada.home.path / "said/s.jsonl", "s", ada.folder, ada.home.now - 600)
    ingest(ada.home, said.user("add the package").says("I ran npm.").user("No, never use npm here. Always use pnpm."))
    lesson = ada.home.call("lessons", project=str(ada.folder))["lessons"][0]
    assert lesson["text"] in Path(ada.home.call("share", id=lesson["id"])["path"]).read_text()


def test_a_comment_in_a_handwritten_team_note_reaches_no_agent(clone):
    ada = clone()
    ada.home.write("ferry/.memd/loader.md", f"{SLEEPS}%%Ben broke it twice.%%\n")
    ada.memd("team", "accept")
    assert ada.texts() == [SLEEPS]


def test_the_purge_of_a_team_note_names_its_file_however_short_its_text(clone):
    ada = clone()
    file = ada.home.write("ferry/.memd/pin.md", "Gate: 4417")
    ada.memd("team", "accept")
    done = ada.home.call("forget", id=ada.hits("gate")[0]["id"], purge=True)
    assert [place["path"] for place in done["untouched"]] == [str(file)]
