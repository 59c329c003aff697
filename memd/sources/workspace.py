"""Detection of the project that a folder belongs to.

This runs on every prompt, so it reads git's files instead of running git.
"""

import hashlib
import os
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

COMMIT_MARK = "commit "
_MANIFESTS = ("pyproject.toml", "package.json", "Cargo.toml", "go.mod", "pom.xml", ".hg", ".jj", ".svn")
_ORIGIN_URL = re.compile(r'^\s*\[remote "origin"\][^\[]*?^\s*url\s*=\s*"?([^"\n]+)', re.MULTILINE)
_URL = re.compile(r"\w[\w+.-]*://(?:[^/]*@)?([^/:]+)(?::\d*)?(/.*)?")
_HOLDS_WORKTREES = re.compile(r"(?:worktrees?|[-_./](?:trees|wt))$")
_SCP_STYLE = re.compile(r"(?:[^/@]*@)?([^/:]+):(.*)")


class Workspace(NamedTuple):
    """A project's checkout: its root, its git remote and its working tree."""

    root: str  # the main working tree, else the project's folder
    remote: str  # `host/path` of origin, if it has one
    tree: str  # where this checkout's files are


def workspace_of(folder: str, hops: int = 3) -> Workspace:
    folder = os.path.realpath(folder)
    chain = _with_parents(folder)
    for candidate in chain:
        if git_dir := _git_dir(candidate):
            root = _main_tree(git_dir, candidate)
            url = _origin(git_dir)
            local = os.path.join(root, url.removeprefix("file://"))
            if url and hops and not remote_of(url) and os.path.isdir(local):
                # A clone of a local repository is that project.
                return workspace_of(local, hops - 1)._replace(tree=candidate)
            return Workspace(root, remote_of(url), candidate)
    marked = (at for at in chain if any(os.path.exists(f"{at}/{name}") for name in _MANIFESTS))
    root = next(marked, folder)
    return Workspace(root, "", root)


def in_repository(folder: str) -> bool:
    return any(map(_git_dir, _with_parents(os.path.realpath(folder))))


def former_checkout(folder: str, branch: str) -> str:
    """The repository that a folder which is gone was most likely a worktree of, or nothing.

    Git forgets a removed worktree, so this goes by where people put them: `app-fix` or `app.worktrees/fix` beside
    `app`, and `worktrees/app/fix`. A worktree can't have been on the branch that its repository is on.
    """
    for path in _with_parents(folder):
        parent, name = os.path.split(path)
        named = []
        if not os.path.lexists(path) or _HOLDS_WORKTREES.search(name):
            named += [f"{parent}/{name[: mark.start()]}" for mark in re.finditer(r"(?<=.)[-_.+@]", name)][::-1]
        if _HOLDS_WORKTREES.search(parent):
            named.append(f"{os.path.dirname(parent)}/{name}")
        for candidate in named:
            if (git_dir := _git_dir(candidate)) and _read(f"{git_dir}/HEAD").strip() != f"ref: refs/heads/{branch}":
                return candidate
    return ""


def folder_with_hash(sha256: str, folders: Iterable[str]) -> str:
    """The one of these folders whose path has this hash, or nothing."""
    return next((folder for folder in folders if hashlib.sha256(os.fsencode(folder)).hexdigest() == sha256), "")


def fingerprints(root: str) -> list[str]:
    """Marks by which a folder without a remote can be recognised after a move."""
    try:
        status = os.stat(root)
    except OSError:
        return []
    # Inodes are reused, so one counts only along with the folder's name.
    marks = [f"inode {status.st_dev} {status.st_ino} {os.path.basename(root)}"]
    if _git_dir(root):
        command = ["git", "-C", root, "rev-list", "--max-parents=0", "HEAD"]
        try:
            commits = subprocess.run(command, capture_output=True, text=True, timeout=2, check=True).stdout
        except (OSError, subprocess.SubprocessError):
            return marks
        marks += [COMMIT_MARK + commit for commit in commits.split()[-1:]]
    return marks


def branch_of(tree: str) -> str:
    """The branch that a working tree is on, or nothing."""
    own = os.path.join(tree, _read(f"{tree}/.git").removeprefix("gitdir:").strip() or ".git")
    return _read(f"{own}/HEAD").partition("ref: refs/heads/")[2].strip() if tree else ""


def has_commits(root: str) -> bool:
    git_dir = _git_dir(root)
    return bool(git_dir) and os.path.exists(f"{git_dir}/logs/HEAD")


def _with_parents(folder: str) -> list[str]:
    """A folder and those above it.

    Stops short of the home folder: a repository of dotfiles there would swallow every project.
    """
    home = os.path.realpath(os.path.expanduser("~"))
    chain = [folder]
    while chain[-1] != home and (parent := os.path.dirname(chain[-1])) not in (home, "/", chain[-1]):
        chain.append(parent)
    return chain


def _git_dir(folder: str) -> str:
    """The git folder that all worktrees of `folder`'s repository share, or nothing."""
    path = f"{folder}/.git"
    if os.path.isdir(path):
        return path
    pointer = _read(path).removeprefix("gitdir:").strip()
    if not pointer:
        return ""
    own = os.path.join(folder, pointer)
    return os.path.realpath(os.path.join(own, _read(f"{own}/commondir").strip()))


def _main_tree(git_dir: str, checkout: str) -> str:
    if git_dir.endswith(("/.git", "/.bare")):
        return os.path.dirname(git_dir)
    return git_dir if git_dir.endswith(".git") else checkout  # a bare repository's worktrees have no main one


def _origin(git_dir: str) -> str:
    match = _ORIGIN_URL.search(_read(f"{git_dir}/config"))
    return match[1].strip() if match else ""


def remote_of(url: str) -> str:
    """A repository's URL as `host/path`, without any credentials; empty for a local one."""
    match = None if url.startswith("file://") else _URL.fullmatch(url) or _SCP_STYLE.fullmatch(url)
    if not match:
        return ""
    return f"{match[1].lower()}/{(match[2] or '').strip('/').removesuffix('.git')}".strip("/")


def _read(path: str) -> str:
    try:
        return Path(path).read_text(errors="replace") if os.path.isfile(path) else ""
    except OSError:
        return ""
