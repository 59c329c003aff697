"""What `projects.isolated` and `projects.excluded` cover, whatever happens to the folders."""

import random
import shutil
from contextlib import suppress

import pytest

from memd.sources.workspace import birth_marks
from memd_client import RemoteError
from tests.state.test_projects import git, repository
from tests.support.transcripts import Claude, ingest

CANARY = "wombatine"
QUESTION = "what is the payroll codename and when does the payroll export close?"
ERROR = "OperationalError: the payroll table is locked by another export"


def submodule(home, folder, source, path):
    git(home, folder, "-c", "protocol.file.allow=always", "submodule", "add", str(home.path / source), path)


def removed_worktree(home, folder, tree):
    git(home, folder, "worktree", "add", "--detach", str(home.path / tree))
    git(home, folder, "worktree", "remove", str(home.path / tree))


def session(home, name, folder):
    return Claude(home.path / "said" / f"{name}.jsonl", name, home.path / folder, home.now - 3600)


def talk(home, folder, name=None):
    """Record a session with the canary in its title, a request, a lesson, a fix and a reply."""
    said = session(home, name or folder.replace("/", "_"), folder)
    said.user(f"The payroll codename is {CANARY} in {folder}.").runs("make export", ERROR, error=True)
    said.runs(f"unlock {CANARY}").runs("make export", "done").says(f"The payroll export of {CANARY} closes in May.")
    said.user(f"Never run the payroll export without {CANARY}.").says("Understood.")
    ingest(home, said.write({"type": "custom-title", "customTitle": f"Payroll {CANARY}", "sessionId": said.session}))


def found_from(home, folder):
    return str(home.texts("payroll codename", cwd=str(home.path / folder), limit=50))


def all_told_to(home, folder, name):
    """What every hook, tool and listing gives a session in a folder."""
    cwd = str(home.path / folder)
    home.call("hold_prompt", session=f"{name}-held", prompt=QUESTION)
    told = [
        home.call("recall_held", session=f"{name}-held", cwd=cwd),
        home.call("session_start", session=name, cwd=cwd),
        home.call("auto_recall", session=name, cwd=cwd, prompt=QUESTION),
        home.call("command_failed", session=name, cwd=cwd, command="make export", output=ERROR),
        *(home.call(method, project=cwd) for method in ("list", "sessions", "lessons", "entities")),
        *(home.call(method) for method in ("list", "sessions", "lessons", "entities")),
    ]
    tools = {"recall": {"query": QUESTION}, "fact_search": {"query": QUESTION}, "sessions": {"only_project": False}}
    tools |= {"get_rules": {}, "get_topic": {}, "memory": {"command": "view", "path": "/memories"}}
    for tool, arguments in tools.items():
        with suppress(RemoteError):
            told.append(home.call("call_tool", name=tool, arguments=arguments, cwd=cwd))
    return str(told).casefold()


def test_a_setting_covers_all_below_its_folder_and_removed_worktrees(home):
    for name in ("mill", "journal", "shop", "lib", "clients/bank", "clients/baker"):
        repository(home, name, None if name == "lib" else f"git@example.com:me/{name}.git")
    for name in ("mill", "journal"):
        removed_worktree(home, name, f"{name}-fix")
    for name in ("mill", "journal", "shop"):
        submodule(home, name, "lib", "vendor/lib")
    git(home, "journal/vendor/lib", "remote", "set-url", "origin", "https://example.com/me/pricing")
    git(home, ".", "clone", "clients/bank", "copy")
    git(home, "copy", "remote", "set-url", "origin", "https://example.com/me/clients/bank")
    home.write("plain/docs/plan.md", f"# Plan\nThe payroll codename is {CANARY}, on paper.\n")
    (home.path / "link").symlink_to("clients")
    settings = {"MEMD_PROJECTS_ISOLATED": "MILL,~/plain/,~/link", "MEMD_PROJECTS_EXCLUDED": "journal"}
    home.start(model=False, MEMD_SOURCES_DOCUMENTS="~/plain", **settings)
    for folder in ("journal/vendor/lib", "journal-fix"):
        talk(home, folder)
    assert home.call("status")["counts"]["messages"] == 0
    for folder in ("mill/vendor/lib", "mill-fix", "plain/docs", "clients/bank", "clients/notes", "copy"):
        talk(home, folder)
    for folder in ("shop", "shop/vendor/lib", "lib", "clients/baker"):
        assert CANARY not in all_told_to(home, folder, folder), folder
    for folder, texts in {
        "mill": ("vendor/lib", "mill-fix"),
        "plain": ("on paper",),
        "clients": ("clients/notes",),
    }.items():
        assert all(text in found_from(home, folder) for text in texts), folder
    assert home.call("status")["problems"] == []


@pytest.mark.parametrize("entry", ["mill", "~/mill", "git@example.com:me/mill.git"])
def test_a_project_stays_isolated_and_purgeable_by_name_under_a_new_remote_and_folder(home, entry):
    repository(home, "mill", "git@example.com:me/mill.git")
    home.start(model=False, MEMD_PROJECTS_ISOLATED=entry)
    talk(home, "mill")
    git(home, "mill", "remote", "set-url", "origin", "git@example.com:firm/works.git")
    home.remember(f"The payroll of {CANARY} is due.", project=str(home.path / "mill"))
    (home.path / "mill").rename(home.path / "works")
    talk(home.restart(), "works")
    assert CANARY not in found_from(home, "shop") and "in mill" in found_from(home, "works")
    home.call("forget", project="mill", purge=True)
    assert home.files_holding(CANARY) == []


def test_a_setting_covers_what_was_recorded_before_it_and_its_removal_lifts_it(home):
    repository(home, "clients/bank", "https://example.com/bank/core")
    talk(home.start(model=False), "clients/bank")
    git(home, "clients/bank", "remote", "set-url", "origin", "https://example.com/bank/ledger")
    talk(home, "clients/bank", "later")
    assert CANARY not in found_from(home.restart(MEMD_PROJECTS_ISOLATED="clients"), "shop")
    assert CANARY in found_from(home.restart(MEMD_PROJECTS_ISOLATED=""), "shop")


def test_an_excluded_path_covers_the_worktrees_of_its_repositories(home):
    repository(home, "journal")
    git(home, "journal", "worktree", "add", "../elsewhere")
    removed_worktree(home, "journal", "journal-fix")
    home.start(model=False, MEMD_SOURCES_EXCLUDED_PATHS="~/journal")
    for folder in ("elsewhere", "journal-fix"):
        talk(home, folder)
    assert home.files_holding(CANARY) == []


def test_doctor_names_an_entry_until_it_matches_a_project(home):
    home.start(model=False, MEMD_PROJECTS_ISOLATED="mill", MEMD_PROJECTS_EXCLUDED="~/jornal")
    said = home.run("memd", "doctor").stdout
    assert "projects.isolated: 'mill' matches no" in said and "projects.excluded: '~/jornal' matches no" in said
    home.remember("The wheel turns.", project="mill")
    assert [problem["path"] for problem in home.call("status")["problems"]] == ["projects.excluded"]


def test_a_session_that_ends_in_an_isolated_project_is_in_its_first_projects_briefing(home):
    for name in ("shop", "mill"):
        repository(home, name)
    said = session(home, "moving", "shop").user("Round the basket totals to whole cents.").edits("basket.py")
    said.says("The totals are now rounded in basket.py.").cwd = str(home.path / "mill")
    for number in range(25):
        said.user(f"Now step {number} of {CANARY}.").edits("wheel.py").says("Done.")
    said.write({"type": "custom-title", "customTitle": f"Baskets and {CANARY}", "sessionId": "moving"})
    ingest(home.start(model=False, MEMD_PROJECTS_ISOLATED="mill"), said)
    assert "basket totals" in home.call("session_start", session="next", cwd=str(home.path / "shop"))["context"]
    assert CANARY not in all_told_to(home, "shop", "another")


def test_a_held_prompt_does_not_follow_its_session_out(home):
    home.start(model=False, MEMD_PROJECTS_ISOLATED="mill")
    home.call("session_start", session="s", cwd=str(home.path / "mill"))
    for prompt in (f"Rename the {CANARY} export.", "Round the basket totals."):
        home.call("hold_prompt", session="s", prompt=prompt)
        home.call("recall_held", session="s", cwd=str(home.path / "shop"))
    home.call("session_end", session="s")
    assert home.files_holding(CANARY) == [] != home.files_holding("basket totals")


class Client:
    """A covered folder with a repository in it, and the things that can happen to them."""

    def __init__(self, home):
        self.home, self.top, self.name = home, "client", "core"
        repository(home, self.repository, "https://example.com/client/core")

    @property
    def repository(self):
        return f"{self.top}/{self.name}"

    def new_remote(self, new):
        git(self.home, self.repository, "config", "remote.origin.url", f"https://example.com/{new}/{new}")

    def rename(self, new):
        (self.home.path / self.repository).rename(self.home.path / self.top / new)
        self.name = new

    def move(self, new):
        (self.home.path / self.top).rename(self.home.path / new)
        self.top = new

    def restart(self, _):
        self.home.restart()

    def plain_folder(self, new):
        self.home.write(f"{self.top}/{new}/deep/readme", "")
        return f"{self.top}/{new}/deep"

    def submodule(self, new):
        submodule(self.home, self.repository, "lib", new)
        return f"{self.repository}/{new}"

    def clone(self, new):
        git(self.home, ".", "clone", self.repository, new)
        return new

    def worktree(self, new):
        git(self.home, self.repository, "worktree", "add", "--detach", str(self.home.path / new))
        return new

    def removed_worktree(self, new):
        self.home.call("session_start", session=new, cwd=str(self.home.path / self.worktree(new)))
        shutil.rmtree(self.home.path / new)
        git(self.home, self.repository, "worktree", "prune")
        return new


@pytest.mark.parametrize("seed", range(3))
def test_no_mix_of_events_lets_a_canary_out(home, seed):
    if not birth_marks(str(home.path)):
        pytest.skip("this file system keeps no creation times, by which a renamed plain folder is known")
    chance, client, isolated = random.Random(seed), Client(home), seed % 3 != 2
    for name in ("lib", "shop"):
        repository(home, name)
    setting = "MEMD_PROJECTS_ISOLATED" if isolated else "MEMD_PROJECTS_EXCLUDED"
    talk(home.start(model=False, **{setting: ("~/client", "Client")[seed % 2]}), client.repository)
    events = [client.new_remote, client.rename, client.move, client.restart, client.plain_folder]
    events += [client.submodule, client.clone, client.worktree, client.removed_worktree]
    for step, event in enumerate(chance.sample(events, len(events)) + chance.choices(events, k=4)):
        made = event(name := f"n{step}")
        if folder := made or chance.choice([None, client.repository]):  # so that changes also pile up unseen
            talk(home, folder, name)
            home.call("auto_recall", session=name, cwd=str(home.path / folder), prompt=f"Is {CANARY} on the payroll?")
            home.call("session_end", session=name)
            assert CANARY not in all_told_to(home, "shop", f"shop-{step}"), (step, event.__name__)
    assert not [file for file in home.files_holding(CANARY) if not isolated or "contexts" in str(file)]
    assert (CANARY in all_told_to(home, client.repository, "inside")) == isolated
