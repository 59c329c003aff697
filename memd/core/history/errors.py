"""An error as it is recognised when it comes back, and the everyday failures that are not worth remembering."""

import re
from itertools import islice
from typing import NamedTuple

from memd.core.history.commands import only_looks
from memd.core.history.failures import shape_of

_FAILURE_WORDS = (
    *("err", "fail", "fatal", "exception", "panic", "denied", "refused", "cannot", "not found", "no such"),
    *("no module", "unable", "invalid", "unknown", "unrecognized", "timed out", "hint:", "illegal"),
)
# Output without any of these is taken to hold no error. Plain substrings, since the hook can't afford `re`.
ERROR_WORDS = (*_FAILURE_WORDS, "not ", "n't", "missing", "conflict", "reject")
_READ, _LONGEST_LINE, _PASTED_LINES = 20_000, 400, 12
_FEWEST_WORDS = 3
# A line of nothing but these says that something failed, and not what.
_FILLER = re.compile(
    r"(?:\b(?:err|errors?|fail|failed|failure|fatal|warning|build|command|task|script|process|exit|exited|code|status"
    r"|elifecycle|npm|pnpm|yarn|make|with|during|in|the|a|an|was|is|non|zero"
    r"|traceback|most|recent|call|last|summary|s)\b ?)*"
)
_MAKE_STOPPED = re.compile(r"g?make(?:\[\d+\])?: \*\*\* \[")
_FAILING_TEST = re.compile(
    r"^\W*(?:FAIL|FAILED)\b|Assertion(?:Error| failed)|^E +assert |_test\.go:\d+: |\A[❌✗✕×●]"
    r"|(?i:\btests? (?:\w+ )?failed|\b\d+ (?:tests? )?fail(?:ed|ing|ures?)\b|^\W*failed: \d)",
    re.MULTILINE,
)
# A compiler's or a linter's finding, or a slip in code that was just written.
_IN_THE_CODE = re.compile(
    r"\.\w+(?::\d+:\d+|\(\d+,\d+\)|:\d+: (?:error|warning))|^\W*\d+:\d+ +(?:error|warning)|error\[E\d+\]"
    r"|\b(?:Syntax|Indentation|Name|Key|Index|Reference)Error\b",
    re.MULTILINE,
)
_OF_THE_SETUP = re.compile(
    r"(?i:cannot find (?:module|package)|no module named|module not found|command not found|missing go\.sum"
    r"|(?:could not|failed to|can't) resolve|connection refused|out of memory)"
    r"|\bE(?:CONNREFUSED|ADDRINUSE|NOSPC|ACCES)\b"
)
_NO_MATCH = re.compile(r"no matches found|\bcd:.*no such file|nothing (?:added )?to commit|no changes added", re.I)
# These say the same of any file, module or port, so it matters which.
_ABOUT_A_THING = re.compile(
    r"no such|not found|cannot find|no module named|does not exist|resolve|denied|refused|in use|exists|enoent", re.I
)
_THING = re.compile(r"""['"`]([^'"`\s]+)['"`]|[/\\]([\w.@-]*\w)(?=[\s,)]|: |:?$)|:(\d{4,5})\b""")


class Error(NamedTuple):
    """The line of an error that says most."""

    line: str
    shape: str
    things: frozenset[str]  # the files, modules and ports that it is about

    def is_in(self, text: str) -> bool:
        """Whether a line of the text has this error, perhaps with other words around it."""
        lines = text.splitlines()
        return any(f" {self.shape} " in f" {shape_of(line)} " and self.things <= _things(line) for line in lines)


def error_in(excerpt: str) -> Error | None:
    """The error in a failure's excerpt; None if that says too little to be told from others."""
    for line in excerpt.splitlines():
        whole = line.rpartition(" ")[0] if line.endswith("…") else line
        shape = shape_of(whole)
        if len(shape.split()) >= _FEWEST_WORDS and not (_FILLER.fullmatch(shape) or _MAKE_STOPPED.match(line)):
            return Error(line, shape, _things(whole) if _ABOUT_A_THING.search(whole) else frozenset())
    return None


def is_everyday(command: str, excerpt: str) -> bool:
    """Whether a failure is part of ordinary work: a failing test, a finding in the code, a search with no match."""
    if only_looks(command):
        return "command not found" not in excerpt
    if _OF_THE_SETUP.search(excerpt):
        return False
    return any(pattern.search(excerpt) for pattern in (_FAILING_TEST, _IN_THE_CODE, _NO_MATCH))


def pasted_errors(prompt: str) -> str:
    """The lines of a prompt that may be from an error."""
    lines = dict.fromkeys(line[:_LONGEST_LINE] for line in prompt[:_READ].splitlines())
    return "\n".join(islice(filter(_may_be_an_error, lines), _PASTED_LINES))


def _may_be_an_error(line: str) -> bool:
    """People write "not" all the time, and programs write a colon with it."""
    return any(map(line.lower().__contains__, ERROR_WORDS if ": " in line else _FAILURE_WORDS))


def _things(line: str) -> frozenset[str]:
    return frozenset(re.split(r"[/\\]", "".join(found).rstrip("/"))[-1] for found in _THING.findall(line))
