"""The fields of GitHub's answers that go into a copy. Most can be null, such as a deleted account."""

from msgspec import Struct


class User(Struct):
    """An author or assignee."""

    login: str = ""


class Label(Struct):
    """An issue's label."""

    name: str = ""


class Post(Struct, kw_only=True):
    """An issue's opening, a comment, a review, or a review's comment on a file."""

    id: int | None = None
    pull_request_review_id: int | None = None
    user: User | None = None
    body: str | None = None
    created_at: str | None = None
    submitted_at: str | None = None
    state: str | None = None
    path: str | None = None
    line: int | None = None

    @property
    def author(self) -> str:
        return self.user.login if self.user else "ghost"

    @property
    def when(self) -> str:
        return self.created_at or self.submitted_at or ""


class Issue(Post, kw_only=True):
    """An issue, or the part of a pull request that it shares with issues."""

    title: str
    html_url: str = ""
    state_reason: str | None = None
    labels: list[Label | str] = []
    assignees: list[User] | None = None
    comments: int | None = None
    pull_request: dict[str, object] | None = None


class Branch(Struct):
    """A pull request's head or base."""

    ref: str = ""


class Pull(Struct):
    """The fields that only a pull request has."""

    merged: bool = False
    draft: bool = False
    head: Branch | None = None
    base: Branch | None = None
    review_comments: int | None = None


class ChangedFile(Struct):
    """A file that a pull request changes."""

    filename: str = ""
    additions: int = 0
    deletions: int = 0


class Licence(Struct):
    """A repository's licence."""

    name: str | None = None


class Repository(Struct):
    """A repository's description."""

    full_name: str
    html_url: str = ""
    description: str | None = None
    homepage: str | None = None
    language: str | None = None
    default_branch: str | None = None
    pushed_at: str | None = None
    topics: list[str] = []
    license: Licence | None = None
    archived: bool = False


class Readme(Struct):
    """A repository's README."""

    content: str = ""  # in base64
