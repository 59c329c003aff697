"""A client of GitHub's REST API. It sends one request at a time, and only to the configured address."""

import time
from contextlib import suppress
from typing import Generic, NamedTuple, TypeVar

import httpx2
import msgspec

from memd import __version__
from memd.cli.github.login import Login
from memd.cli.output import moment
from memd.core.errors import MemdError
from memd.core.github.references import LOOPBACK
from memd.core.text.formatting import shorten

Body = TypeVar("Body")

_API_VERSION = "2022-11-28"  # GitHub supports it until March 2028, and Enterprise servers know it
_TIMEOUT = 30.0  # seconds; GitHub itself gives up after ten
_MOST_REDIRECTS = 5
_MOST_PAGES = 10
_LARGEST_BODY = 32 << 20  # bytes; a page of a hundred comments of the greatest length
_SHORTEST_WAIT = 60.0  # what GitHub asks for when it names no time
_REFUSALS = {
    403: "access is refused",
    404: "not found, or private and out of this login's reach",
    410: "deleted",
    451: "blocked for legal reasons",
}


class FetchFailed(Exception):
    """A failure to fetch one item. Others may still succeed."""


class Unavailable(FetchFailed):
    """GitHub's answer that there is no such item for this login."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status


class NoDiff(FetchFailed):
    """GitHub's answer that it can't work out a pull request's changes, as when they are very large."""


class SweepStopped(Exception):
    """A failure that ends the sweep, since any further request would fail too."""


class Page(NamedTuple, Generic[Body]):
    """One decoded answer, with its ETag and the address of the next page."""

    body: Body
    url: str  # after redirects, without a query
    etag: str
    next: str


class _ErrorBody(msgspec.Struct):
    message: str = ""


class GitHub:
    """A connection to the API, which follows redirects and pages and turns error answers into exceptions."""

    def __init__(self, api_url: str, login: Login | None) -> None:
        self.api_url = api_url.rstrip("/")
        self._login = login
        self._rate_limited = ""  # why the next request must wait
        headers = {
            "Accept": "application/vnd.github+json",
            "User-Agent": f"memd/{__version__}",
            "X-GitHub-Api-Version": _API_VERSION,
            **({"Authorization": f"Bearer {login.token}"} if login else {}),
        }
        # A proxy would see a token that goes to this machine without TLS.
        proxied = httpx2.URL(api_url).host not in LOOPBACK
        try:
            self._http = httpx2.Client(headers=headers, timeout=_TIMEOUT, trust_env=proxied, follow_redirects=False)
        except (ValueError, httpx2.InvalidURL):  # its text could hold the proxy's password
            wanted = "an http://, https://, socks5:// or socks5h:// address"
            raise MemdError("invalid_setting", f"HTTPS_PROXY, HTTP_PROXY and ALL_PROXY each need {wanted}") from None

    def close(self) -> None:
        self._http.close()

    def get(self, url: str, shape: type[Body]) -> Page[Body]:
        if (page := self.get_if_changed(url, shape, "")) is None:
            raise FetchFailed("GitHub sent nothing (304)")
        return page

    def get_if_changed(self, url: str, shape: type[Body], etag: str) -> Page[Body] | None:
        for _ in range(_MOST_REDIRECTS + 1):
            response, content = self._request(url, {"If-None-Match": etag} if etag else {})
            if response.status_code == 304:
                return None
            if not response.has_redirect_location:
                return self._page(response, content, shape)
            url = self._own_address(response, response.headers["location"])
        raise FetchFailed("too many redirects")

    def listing(self, url: str, shape: type[list[Body]]) -> tuple[list[Body], bool]:
        """The entries, and whether there were more than memd reads."""
        entries: list[Body] = []
        url = f"{url}?per_page=100"
        for _ in range(_MOST_PAGES):
            page = self.get(url, shape)
            entries += page.body
            if not (url := page.next):
                return entries, False
        return entries, True

    def without_token(self, text: str) -> str:
        """Replace the login's token in `text`. Redaction knows GitHub's formats, but not every server's."""
        return text.replace(self._login.token, "[redacted]") if self._login and len(self._login.token) > 7 else text

    def _request(self, url: str, headers: dict[str, str]) -> tuple[httpx2.Response, bytes]:
        if self._rate_limited:
            raise SweepStopped(self._rate_limited)
        content = bytearray()
        try:
            with self._http.stream("GET", url, headers=headers) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > _LARGEST_BODY:
                        raise FetchFailed("the answer is too large")
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            raise SweepStopped(f"{self.api_url} can't be reached: {error}") from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise FetchFailed(f"no whole answer came ({type(error).__name__})") from None
        if response.headers.get("x-ratelimit-remaining") == "0":
            self._rate_limited = self._rate_limit(response)
        return response, bytes(content)

    def _page(self, response: httpx2.Response, content: bytes, shape: type[Body]) -> Page[Body]:
        if response.status_code != 200:
            raise self._failure(response, content)
        try:
            body = msgspec.json.decode(content, type=shape)
        except (ValueError, msgspec.DecodeError, RecursionError):
            raise FetchFailed("the answer is not what GitHub's API sends; check resources.api_url") from None
        following, etag = response.links.get("next", {}).get("url"), response.headers.get("etag", "")
        return Page(
            body,
            str(response.url.copy_with(query=None)),
            etag if etag.isascii() and len(etag) <= 200 else "",
            self._own_address(response, following) if following else "",
        )

    def _own_address(self, response: httpx2.Response, given: str) -> str:
        with suppress(httpx2.InvalidURL, ValueError):
            url, own = response.url.join(given), httpx2.URL(self.api_url)
            if (url.scheme, url.netloc) == (own.scheme, own.netloc) and not url.userinfo:
                return str(url)
        raise FetchFailed("the answer points away from resources.api_url, and was not followed")

    def _failure(self, response: httpx2.Response, content: bytes) -> Exception:
        status, said = response.status_code, ""
        with suppress(ValueError, msgspec.DecodeError, RecursionError):
            said = shorten(self.without_token(msgspec.json.decode(content, type=_ErrorBody).message), 200)
        detail = f"({status}: {said})" if said else f"({status})"
        limited = self._rate_limited or "retry-after" in response.headers or "rate limit" in said.lower()
        if status == 429 or (status == 403 and limited):
            return SweepStopped(self._rate_limit(response))
        if status == 401:  # more of these would get the user's valid logins refused too
            cause = f"refused the token from {self._login.source}" if self._login else "wants a login"
            return SweepStopped(f"GitHub {cause} {detail}; run `gh auth login`, or set resources.token")
        if status in (400, 410) and "version" in said.lower():
            return SweepStopped(f"GitHub doesn't serve version {_API_VERSION} of its API {detail}; upgrade memd")
        if status == 403 and "x-github-sso" in response.headers:
            return Unavailable(status, f"the token isn't authorised for this organisation's single sign-on {detail}")
        if status in _REFUSALS:
            return Unavailable(status, f"{_REFUSALS[status]} {detail}")
        no_diff = status in (406, 422) and response.url.path.endswith("/files")
        return (NoDiff if no_diff else FetchFailed)(f"GitHub could not answer {detail}")

    def _rate_limit(self, response: httpx2.Response) -> str:
        headers, now = response.headers, time.time()
        wait, reset = (headers.get(name, "") for name in ("retry-after", "x-ratelimit-reset"))
        ends = [now + int(wait)] if _is_seconds(wait) else []
        ends += [int(reset)] if _is_seconds(reset) and headers.get("x-ratelimit-remaining") == "0" else []
        end = max(ends, default=now + _SHORTEST_WAIT)
        advice = "" if self._login else "; a login (`gh auth login`) raises the limit"
        return f"GitHub's rate limit is reached; sweep again from {moment(end + 59)}{advice}"  # to the next minute


def _is_seconds(header: str) -> bool:
    return header.isdecimal() and len(header) <= 10
