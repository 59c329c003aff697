"""Text copies of issues, pull requests and repositories, each of bounded length."""

import base64
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from memd.api.resources import LONGEST_COPY
from memd.cli.github.client import GitHub, NoDiff, Page, Unavailable
from memd.cli.github.schemas import ChangedFile, Issue, Post, Pull, Readme, Repository
from memd.core.github.references import Ref, present_place
from memd.core.text.decoding import decode_text
from memd.core.text.formatting import counted
from memd.core.text.sanitize import clean

_LONGEST_OPENING = LONGEST_COPY // 2
_LONGEST_POST = 6000
_MOST_FILES = 100
_ROOM_FOR_REMARKS = 200


class Copy(NamedTuple):
    """One item as memd stores it."""

    url: str
    title: str
    text: str
    etag: str


def fetch_copy(github: GitHub, ref: Ref, etag: str) -> Copy | None:
    """Fetch an item. None if it is unchanged since `etag`."""
    url = f"{github.api_url}/repos/{ref.repository}"
    if ref.number:
        issue = github.get_if_changed(f"{url}/issues/{ref.number}", Issue, etag)
        copy = issue and _of_issue(github, ref, issue)
    else:
        repository = github.get_if_changed(url, Repository, etag)
        copy = repository and _of_repository(github, ref, repository)
    return copy and Copy(*map(github.without_token, copy))


def _of_issue(github: GitHub, asked: Ref, page: Page[Issue]) -> Copy:
    issue, is_pull = page.body, page.body.pull_request is not None
    ref, url = present_place(asked, issue.html_url)
    posts, more = github.listing(f"{page.url}/comments", list[Post]) if issue.comments != 0 else ([], False)
    facts = {
        "State": " as ".join(filter(None, (issue.state, issue.state_reason if issue.state == "closed" else ""))),
        "Opened": f"by {issue.author} on {issue.when[:10]}",
        "Labels": ", ".join(label if isinstance(label, str) else label.name for label in issue.labels),
        "Assigned to": ", ".join(user.login for user in issue.assignees or ()),
        "Formerly": asked.name if asked != ref else "",
    }
    if is_pull:
        pull_url = "/pulls/".join(page.url.rsplit("/issues/", 1))
        pull = github.get(pull_url, Pull).body
        facts |= _pull_facts(github, pull_url, pull, facts["State"])
        for part in ("reviews", "comments") if pull.review_comments != 0 else ("reviews",):
            with _if_there():
                found, beyond = github.listing(f"{pull_url}/{part}", list[Post])
                posts, more = posts + found, more or beyond
    title = f"{ref.name}: {issue.title}"
    opening = _opening(f"{'Pull request' if is_pull else 'Issue'} {title}", facts, issue.body or "", _LONGEST_OPENING)
    # A review that only holds comments on files says nothing itself.
    said = [post for post in _sent(posts) if post.body or post.state in ("APPROVED", "CHANGES_REQUESTED")]
    thread = _fitted([_post(post) for post in sorted(said, key=lambda post: post.when)], LONGEST_COPY - len(opening))
    return Copy(url, title, "\n\n".join([opening, *thread, *["[Later comments were not fetched.]"] * more]), page.etag)


def _sent(posts: list[Post]) -> list[Post]:
    """Without the login's own unsent review and its comments, which GitHub shows to nobody else."""
    drafts = {post.id for post in posts if post.state == "PENDING"} - {None}
    return [post for post in posts if post.state != "PENDING" and post.pull_request_review_id not in drafts]


def _pull_facts(github: GitHub, url: str, pull: Pull, state: str) -> dict[str, str]:
    facts = {
        "State": "merged" if pull.merged else f"{state}, draft" if pull.draft else state,
        "Branches": f"{pull.head.ref} into {pull.base.ref}" if pull.head and pull.base else "",
    }
    with _if_there():
        try:
            files = github.get(f"{url}/files?per_page={_MOST_FILES}", list[ChangedFile])
        except NoDiff:
            return facts | {"Files": "GitHub could not list them"}
        names = [f"{file.filename} (+{file.additions} -{file.deletions})" for file in files.body]
        facts["Files"] = ", ".join(names + ["and more"] * bool(files.next))
    return facts


def _of_repository(github: GitHub, asked: Ref, page: Page[Repository]) -> Copy:
    repository, readme = page.body, ""
    ref, url = present_place(asked, repository.html_url)
    with _if_there(), suppress(ValueError):
        readme = decode_text(base64.b64decode(github.get(f"{page.url}/readme", Readme).body.content))
    facts = {
        "State": "archived" if repository.archived else "",
        "Language": repository.language,
        "Licence": repository.license.name if repository.license else "",
        "Topics": ", ".join(repository.topics),
        "Home page": repository.homepage,
        "Default branch": repository.default_branch,
        "Last push": (repository.pushed_at or "")[:10],
        "Formerly": asked.name if asked != ref else "",
    }
    title = ": ".join(filter(None, (ref.name, repository.description)))
    text = _opening(f"Repository {title}", facts, readme, LONGEST_COPY - _ROOM_FOR_REMARKS)
    return Copy(url, title, text, page.etag)


@contextmanager
def _if_there() -> Iterator[None]:
    try:
        yield
    except Unavailable as refusal:
        if refusal.status != 404:
            raise


def _opening(heading: str, facts: Mapping[str, str | None], body: str, limit: int) -> str:
    lines = [f"# {heading}", *(f"{name}: {value}" for name, value in facts.items() if value)]
    return _cut("\n".join(map(clean, lines)) + f"\n\n{clean(body)}", limit)


def _post(post: Post) -> str:
    place = f" on {post.path}" + (f":{post.line}" if post.line else "") if post.path else ""
    what = f"Review ({post.state.lower().replace('_', ' ')})" if post.state else f"Comment{place}"
    # Each is cleaned alone, so that an unclosed <private> hides only the rest of its own post.
    return _cut(clean(f"## {what} by {post.author}, {post.when[:10]}\n\n{post.body or ''}"), _LONGEST_POST)


def _cut(cleaned: str, limit: int) -> str:
    """Shorten a text that has been cleaned; half a credential would no longer be recognised."""
    text = cleaned.replace("\r\n", "\n").strip()
    return text if len(text) <= limit else f"{text[:limit]}\n[The rest is left out.]"


def _fitted(posts: list[str], room: int) -> list[str]:
    """Fit a thread in `room` by dropping its middle: the start has the problem, and the end what came of it."""
    size, start, end = sum(len(post) + 2 for post in posts), len(posts) // 2, len(posts) // 2
    while size > room - _ROOM_FOR_REMARKS:
        if start >= len(posts) - end:
            start -= 1
            size -= len(posts[start]) + 2
        else:
            size -= len(posts[end]) + 2
            end += 1
    return posts if start == end else [*posts[:start], f"[{counted(end - start, 'comment')} left out.]", *posts[end:]]
