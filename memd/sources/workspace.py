"""Detection of the project that a folder belongs to.

This runs on every prompt, so it reads git's files instead of running git.
"""

import hashlib
import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from memd.core.model import digest
from memd.core.text.sanitize import storable
from memd.sources.birth_time import birth_time

COMMIT_MARK, BIRTH_MARK = "commit ", "born "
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
    chain = with_parents(folder)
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
    return any(map(_git_dir, with_parents(os.path.realpath(folder))))


def is_checkout(folder: str) -> bool:
    return bool(_git_dir(folder))


def worktrees_of(root: str) -> list[str]:
    """The linked worktrees that git has on record for a repository."""
    git_dir = _git_dir(root) or root
    pointers = ((entry, _read(str(entry)).strip()) for entry in Path(git_dir).glob("worktrees/*/gitdir"))
    return [os.path.dirname(os.path.realpath(entry.parent / pointer)) for entry, pointer in pointers if pointer]


def former_checkout(folder: str, branch: str) -> str:
    """The repository that a folder which is gone was most likely a worktree of, or nothing.

    A worktree can't have been on the branch that its repository is on.
    """
    for candidate in likely_checkouts(folder):
        if (git_dir := _git_dir(candidate)) and _read(f"{git_dir}/HEAD").strip() != f"ref: refs/heads/{branch}":
            return candidate
    return ""


def likely_checkouts(folder: str) -> Iterator[str]:
    """Where the repository may be, if a folder which is gone was a worktree.

    Git forgets a removed worktree, so this goes by where people put them: `app-fix` or `app.worktrees/fix` beside
    `app`, and `worktrees/app/fix`.
    """
    for path in with_parents(folder):
        parent, name = os.path.split(path)
        if not os.path.lexists(path) or _HOLDS_WORKTREES.search(name):
            yield from [f"{parent}/{name[: mark.start()]}" for mark in re.finditer(r"(?<=.)[-_.+@]", name)][::-1]
        if _HOLDS_WORKTREES.search(parent):
            yield f"{os.path.dirname(parent)}/{name}"


def folder_name(root: str) -> str:
    return storable(os.path.basename(root)).removesuffix(".git") or "root"


def key_for(name: str) -> str:
    """A remote or a folder's name in the characters that a project's key may have."""
    key = re.sub(r"/|[^A-Za-z0-9._/-]+", "_", name).strip("._") or "project"
    # Without the hash, all of an owner's repositories that are named in another script would be one.
    return key if name.isascii() else f"{key}_{digest(name)[:8]}"


def folder_with_hash(sha256: str, folders: Iterable[str]) -> str:
    """The one of these folders whose path has this hash, or nothing."""
    return next((folder for folder in folders if hashlib.sha256(os.fsencode(folder)).hexdigest() == sha256), "")


def birth_marks(root: str) -> tuple[str, ...]:
    """The mark that only this folder has, under any name on its disk; none if the file system can't give one."""
    try:
        status = os.stat(root)
    except OSError:
        return ()
    born = birth_time(root, status)
    return (f"{BIRTH_MARK}{status.st_ino} {born}",) if born else ()


def fingerprints(root: str) -> list[str]:
    """Marks by which a folder without a remote can be recognised after a move."""
    try:
        status = os.stat(root)
    except OSError:
        return []
    # Inodes are reused, so one counts only along with the folder's name.
    marks = [*birth_marks(root), f"inode {status.st_dev} {status.st_ino} {os.path.basename(root)}"]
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


def with_parents(folder: str) -> list[str]:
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
