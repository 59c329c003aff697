"""Detection of the GitHub items that a message mentions, or that a command is about to fetch."""

import re
import shlex
from collections.abc import Iterator

from memd.core.github.references import Found, Ref, at_path, in_short_form, in_urls, ref_to

MOST_PER_MESSAGE = 50  # more is a pasted changelog or lock file

_QUOTED = r"""(?<=[ =])(?:"[^"]{0,2000}"|'[^']{0,2000}')"""
_ARGUMENTS = rf"""(?:{_QUOTED}|(?! gh )[^\n;&|`()<>"']){{1,400}}"""
_GH = re.compile(rf"(?<![\w.-])(?:GH_REPO=(\S{{1,200}}) +)?gh +((?:issue|pr|repo|api) {_ARGUMENTS})")
_DOWNLOAD = re.compile(r"(?<![\w.-])(?:curl|wget) [^\n;|]*")
_WRITING_OPTION = re.compile(r"\s(?:(?:-X|--method|--request)[ =]?(?!GET)[A-Z]|(?:-d|--data\S*|--json|--input)[ =])")
_FIELD_OPTION = re.compile(r"\s(?:-[fF]|--field|--raw-field)[ =]")  # which makes `gh api` post
_OWN_ITEM = re.compile(r"\b(?:issue|PR|pull request) #([1-9]\d{0,8})(?!\w)(?! (?:in|of|on|from) \S+/)", re.IGNORECASE)
_NUMBER = re.compile(r"#?([1-9][0-9]{0,8})[.,]?")
_TAKE_NO_ITEM = ("create", "list", "status", "new", "ls")
_SWITCHES = ("-c", "--comments", "-w", "--web", "--watch", "--squash", "--merge", "--rebase", "--auto", "--approve")


def mentioned(text: str, host: str, own_repository: str = "", *, by_user: bool = False) -> list[Ref]:
    """The items that a text mentions.

    `own_repository` is the one that the session works in, which `gh` and people leave unsaid.
    """
    refs = [found.ref for found in in_urls(text, host)] if host in text.lower() else []
    if "gh " in text:
        refs += (found.ref for found in _in_gh_commands(text, host, own_repository))
    if "#" in text:
        refs += in_short_form(text, host)
        # Agents number their own findings this way.
        numbers = _OWN_ITEM.findall(text) if by_user else ()
        refs += filter(None, (ref_to(host, own_repository, int(number)) for number in numbers))
    return list(dict.fromkeys(refs))[:MOST_PER_MESSAGE]


def fetched_by(command: str, host: str, own_repository: str = "") -> list[Ref]:
    """The items that a shell command reads, as far as a stored copy has what it asks for."""
    downloads = (line for line in _DOWNLOAD.findall(command.replace("\\\n", " ")) if not _WRITING_OPTION.search(line))
    found = [*_in_gh_commands(command, host, own_repository), *(at for line in downloads for at in in_urls(line, host))]
    return list(dict.fromkeys(ref for ref, whole in found if whole))


def _in_gh_commands(text: str, host: str, own_repository: str) -> Iterator[Found]:
    for chosen, line in _GH.findall(text.replace("\\\n", " ")):
        subject, *words = _words(line)
        repository = _on(host, _option(words, "-R", "--repo") or chosen.strip("'\"") or own_repository)
        if subject == "api":
            found = _api_call(words, host, repository)
            reads = not (_WRITING_OPTION.search(line) or _FIELD_OPTION.search(line))
        else:
            verb, target, *_ = [*_operands(words), "", ""]
            found = None if verb in _TAKE_NO_ITEM else _target(subject, verb, target, host, repository)
            reads = verb == "view" and not {"-w", "--web"} & set(words)
        if found:
            yield Found(found.ref, found.whole and reads)


def _target(subject: str, verb: str, target: str, host: str, repository: str) -> Found | None:
    if urls := in_urls(target, host):
        return urls[0]
    if subject == "repo":
        ref = ref_to(host, _on(host, target) if target else repository if verb == "view" else "")
    else:
        ref = ref_to(host, repository, int(number[1])) if (number := _NUMBER.fullmatch(target)) else None
    return ref and Found(ref, True)


def _api_call(words: list[str], host: str, repository: str) -> Found | None:
    if (_option(words, "--hostname") or host) != host:
        return None
    for word in words:
        if (path := word.removeprefix("/")).startswith("repos/"):
            return at_path(re.sub(r"\{owner\}/\{repo\}|:owner/:repo", lambda _: repository, path[6:]), host)
        if word.startswith("https://") and (urls := in_urls(word, host)):
            return urls[0]
    return None


def _words(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError:  # a stray backslash
        return [word.strip("'\"") for word in line.split()]


def _option(words: list[str], *names: str) -> str:
    for word, following in zip(words, [*words[1:], ""], strict=False):
        name, equals, value = word.partition("=")
        if name in names:
            return value if equals else following
    return ""


def _operands(words: list[str]) -> list[str]:
    """The words that are neither an option nor its value."""
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if not word.startswith("-") and (not before.startswith("-") or "=" in before or before in _SWITCHES)
    ]


def _on(host: str, repository: str) -> str:
    """A repository's name without `host`.

    `gh` takes a repository with or without its host. Another host's stays as it is, and is no valid name.
    """
    return repository.removeprefix("https://").removeprefix(f"{host}/")
