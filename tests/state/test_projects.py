import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from memd.config import Settings
from memd.state import projects
from memd.store.database import Database
from tests.support.sample_brain import listed


@pytest.fixture
def memd(home):
    return home.start(model=False)


def git(home, folder, *arguments):
    (home.path / folder).mkdir(parents=True, exist_ok=True)
    done = home.run("git", "-c", "user.name=A", "-c", "user.email=a@example.com", "-C", folder, *arguments)
    assert done.returncode == 0, done.stderr


def commit(home, folder):
    git(home, folder, "commit", "--allow-empty", "-m", folder)


def repository(home, folder, remote=None):
    git(home, folder, "init")
    commit(home, folder)
    if remote:
        git(home, folder, "remote", "add", "origin", remote)


def note_in(home, folder):
    return home.remember(f"A note made in {folder}.", project=str(home.path / folder))


def notes_of(home, folder):
    return set(listed(home, project=str(home.path / folder)))


def test_worktrees_subfolders_links_clones_and_moves_are_one_project(memd):
    for name, remote in (("shop", "git@Example.com:acme/shop.git"), ("local", None)):
        repository(memd, name, remote)
        note = note_in(memd, name)
        git(memd, name, "worktree", "add", f"../{name}-tree")
        git(memd, ".", "clone", name, f"{name}-clone")
        memd.write(f"{name}/web/package.json", "{}")
        (memd.path / f"{name}-link").symlink_to(name)
        for folder in (f"{name}-tree", f"{name}-clone", f"{name}/web", f"{name}-link"):
            assert notes_of(memd, folder) == {note}, folder
        (memd.path / name).rename(memd.path / f"{name}-moved")
        assert notes_of(memd, f"{name}-moved") == set(listed(memd, project=name.upper())) == {note}
    repository(memd, "again", "https://ada@example.com:443/acme/shop/")
    assert notes_of(memd.restart(), "again") == set(listed(memd, project="example.com_acme_shop")) != set()


def test_unrelated_projects_with_like_names_stay_apart(memd):
    remotes = {"a/api": None, "b/api": "https://example.com/b/api", "c/api": "https://example.com/c/api"}
    remotes |= {"d": "https://example.com/d/项目", "e": "https://example.com/d/文档"}
    for folder, remote in remotes.items():
        repository(memd, folder, remote)
    memd.write("f/api/readme", "")
    memd.write("g/api/readme", "")
    notes = {folder: note_in(memd, folder) for folder in (*remotes, "f/api", "g/api")}
    assert {folder: notes_of(memd, folder) for folder in notes} == {folder: {note} for folder, note in notes.items()}


def test_a_project_keeps_its_notes_from_before_its_first_commit_and_its_remote(memd):
    git(memd, "draft", "init")
    first = note_in(memd, "draft")
    commit(memd, "draft")
    memd.call("session_start", session="s", cwd=str(memd.path / "draft"))
    (memd.path / "draft").rename(memd.path / "final")
    second = note_in(memd, "final")
    git(memd, "final", "remote", "add", "origin", "https://example.com/acme/final")
    third = memd.remember("Quite another matter.", project=str(memd.path / "final"))
    assert notes_of(memd, "final") == {first, second, third}


def test_the_worktrees_of_a_bare_repository_are_one_project(memd):
    repository(memd, "seed")
    git(memd, ".", "clone", "--bare", "seed", "shop.git")
    git(memd, "shop.git", "remote", "remove", "origin")
    for tree in ("one", "two"):
        git(memd, "shop.git", "worktree", "add", f"../{tree}")
    assert {note_in(memd, "one")} == notes_of(memd, "two") == set(listed(memd, project="shop"))


def test_a_folder_that_two_threads_meet_at_once_gets_one_key(tmp_path, monkeypatch):
    known, both_looked = projects.Projects(Database(tmp_path / "memd.db"), Settings()), threading.Barrier(2)

    def fingerprints(_):
        both_looked.wait(60)
        return []

    monkeypatch.setattr(projects, "fingerprints", fingerprints)
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(known.resolve, [str(tmp_path)] * 2)
    assert one.label == other.label
