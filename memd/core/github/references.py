"""GitHub issues, pull requests and repositories, by the names and URLs that people give them."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from memd.core.errors import MemdError

PUBLIC_HOST = "github.com"
LOOPBACK = ("localhost", "127.0.0.1", "::1")

_OWNER, _REPOSITORY, _NUMBER = r"[a-z0-9][\w-]{0,38}", r"[\w.-]{1,100}", r"[1-9]\d{0,8}"
# A name or number before `…` was cut short, when its command was recorded.
_FLAGS = re.ASCII | re.IGNORECASE
_NAME = re.compile(f"{_OWNER}/{_REPOSITORY}", _FLAGS)
_SHORT = re.compile(rf"(?<![\w./@~$-])({_OWNER}/{_REPOSITORY})#({_NUMBER})(?![\w…])", _FLAGS)
_TYPED = re.compile(rf"({_OWNER}/{_REPOSITORY})?(?:(?(1)#|#?)({_NUMBER}))?", _FLAGS)
_PATH = re.compile(rf"({_OWNER}/{_REPOSITORY})(?![\w.${{<*%…-])(/[\w./…-]{{0,100}})?", _FLAGS)
_ITEM = re.compile(rf"/(?:issues|pulls?)/({_NUMBER})(?![\w…])(.*)", _FLAGS)
_FILE_AND_LINE = re.compile(r"\.(?:py|md|tsx?|jsx|go|rs|rb|java|c|h|cpp|html|json|ya?ml|toml|txt)$", _FLAGS)
_GO_VERSION = re.compile(r"[ @]v\d")
# GitHub's own pages, which look like an owner's.
_NOT_OWNERS = re.compile(
    "(?:about|account|advisories|apps|codespaces|collections|contact|customer-stories|enterprises?|explore|features"
    "|issues|login|marketplace|notifications|organizations|orgs|pricing|pulls|resources|search|security|settings"
    "|site|solutions|sponsors|topics|trending|user-attachments|users|owner)/"
)
_PARTS_IN_A_COPY = ("", "comments", "reviews", "readme")


class Ref(NamedTuple):
    """A reference to a GitHub repository, issue or pull request."""

    host: str
    repository: str  # `owner/name`, in lower case as GitHub ignores it
    number: int = 0  # of an issue or a pull request, which share one sequence

    @property
    def name(self) -> str:
        return f"{self.repository}#{self.number}" if self.number else self.repository

    @property
    def key(self) -> str:
        return f"{self.host}/{self.name}"

    @property
    def url(self) -> str:
        """Its web address. For a pull request, GitHub redirects from there."""
        return f"https://{self.host}/{self.repository}" + (f"/issues/{self.number}" if self.number else "")

    @staticmethod
    def from_key(key: str) -> "Ref":
        host, _, name = key.partition("/")
        repository, _, number = name.partition("#")
        return Ref(host, repository, int(number or 0))


class Found(NamedTuple):
    """A reference that was read from a URL or a name, and whether it means the whole item."""

    ref: Ref
    whole: bool  # the item itself, and not a file, diff or page of it that a stored copy lacks


def host_of(api_url: str) -> str:
    """The host whose pages an API serves. One on this machine is a stand-in or a proxy for the public host."""
    try:
        parts = urlsplit(api_url)
        usable = parts.hostname and parts.port != 0 and not (parts.query or parts.fragment or "@" in parts.netloc)
        if usable and (parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK)):
            return PUBLIC_HOST if parts.hostname in LOOPBACK else str(parts.hostname).removeprefix("api.")
    except ValueError:
        pass
    # The value isn't shown, since it may hold a password.
    raise MemdError("invalid_setting", "resources.api_url must be an https:// address with no login or query in it")


def ref_to(host: str, repository: str, number: int = 0) -> Ref | None:
    repository = repository.lower().rstrip(".").removesuffix(".git")
    return Ref(host, repository, number) if _NAME.fullmatch(repository) and not _NOT_OWNERS.match(repository) else None


def parse(given: str, host: str, own_repository: str = "") -> Ref:
    """A URL, `owner/name`, `owner/name#12`, or within a checkout `#12`."""
    given = given.strip()
    if found := in_urls(given, host):
        return found[0].ref
    typed = _TYPED.fullmatch(given)
    if given and typed and (ref := ref_to(host, typed[1] or own_repository, int(typed[2] or 0))):
        return ref
    raise MemdError(
        "invalid_params", f"{given[:200]!r} names nothing on {host}; give a URL, `owner/name` or `owner/name#12`"
    )


def present_place(asked: Ref, url: str) -> tuple[Ref, str]:
    """Where GitHub says an item is: a repository can be renamed, and an issue transferred."""
    found = in_urls(url, asked.host)
    present = found[0].ref if found else asked
    pull = f"https://{present.host}/{present.repository}/pull/{present.number}"
    return present, url if url.lower() in (present.url, pull) else present.url


def in_urls(text: str, host: str) -> list[Found]:
    site, found = re.escape(host), []
    starts = rf"(?<![\w.-])(https?://|git@)?(?:api\.{site}/repos/|{site}/api/v3/repos/|(?:www\.)?{site}(?:/|:(?!\d+/)))"
    for start in re.finditer(starts, text, _FLAGS):
        if path := _PATH.match(text, start.end()):
            before = text[max(0, start.start() - 1) : start.start()]
            import_path = not start[1] and (before in ('"', "/", "=") or _GO_VERSION.match(text, path.end()))
            if (item := at_path(path[0], host)) and (start[1] or item.ref.number or (item.whole and not import_path)):
                found.append(item)
    return found


def at_path(path: str, host: str) -> Found | None:
    """The item at a URL's path.

    `path` begins with `owner/name`, as it does on the site and, after `repos/`, in the API.
    """
    if not (match := _PATH.match(path)):
        return None
    item = _ITEM.match(match[2] or "")
    ref = ref_to(host, match[1], int(item[1]) if item else 0)
    return ref and Found(ref, (item[2] if item else match[2] or "").strip("/.") in _PARTS_IN_A_COPY)


def in_short_form(text: str, host: str) -> list[Ref]:
    named = (match for match in _SHORT.finditer(text) if not _FILE_AND_LINE.search(match[1]))
    return [ref for match in named if (ref := ref_to(host, match[1], int(match[2])))]
