"""Failed commands: the telling lines of an error, and a signature by which it is recognised when it comes back."""

import re

from memd.core.model import digest
from memd.core.text.formatting import shorten
from memd.core.text.sanitize import clean

_READ = 200_000  # characters of output
_LINES, _LONGEST_LINE = 3, 160
# Tried in this order. A compiler's or an exception's own line says more than the summaries around it.
_TELLING = (
    re.compile(r"\b\w*(?:Error|Exception)\b:|(?i:\b(?:error|fatal|panic)(?:\[\w+\]| \w*\d+)?:)|^E {3}|\.\w+:\d+:\d+: "),
    re.compile(
        r"\b(?:err(?:or)?|fail(?:ed|ure)?|fatal|denied|refused|not found|no such|cannot|can't|could not|unable|invalid"
        r"|unknown|conflict|timed out)\b",
        re.IGNORECASE,
    ),
)
_FRAMING = re.compile(r"(?:Error: )?Exit code:? -?\d+$|\W*$|[✓✔]", re.IGNORECASE)
_VARYING = re.compile(
    r"(?<![^\s'\"`(=\[])(?!@)[^\s'\"`()=\[]*[/\\][^\s'\"`),]*"  # a path or URL, but not a scoped package
    r"|[\w.-]+\.[a-z]{1,5}(?=[:(]\d|\", line)"  # a file's name before its line
    r"|\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4,12}){4}\b|\b(?=[\w-]*\d)[\w-]{7,}\b"  # ids, but not a code such as TS2307
    r"|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b|\b\d\w*"
)
_PLUMBING = re.compile(r"^(?:\s*cd [^;&\n]+(?:&&|;))+|\s\d?>\s*(?:&\d|/dev/null)|\|\s*(?:head|tail)\b[^|;&]*")


def error_excerpt(output: str) -> str:
    """The few lines of a command's output that say what went wrong, without credentials."""
    stripped = (line.strip() for line in clean(output[:_READ]).splitlines())
    lines = list(dict.fromkeys(shorten(line, _LONGEST_LINE) for line in stripped if not _FRAMING.match(line)))
    telling = next((found for pattern in _TELLING if (found := list(filter(pattern.search, lines)))), lines[-_LINES:])
    return "\n".join(telling[:_LINES])


def error_signature(excerpt: str) -> str:
    """A hash of an excerpt that is the same whatever its paths, line numbers, ids and times are."""
    kept = list(dict.fromkeys(filter(None, map(shape_of, excerpt.splitlines()))))[:2]
    return digest(*kept) if kept else ""


def shape_of(line: str) -> str:
    """The words of a line that stay the same from one occurrence of an error to the next."""
    return " ".join(re.findall(r"[\w@]+", _VARYING.sub(" ", line))).casefold()


def command_key(command: str) -> str:
    """Equal for two runs of one command, wherever it was started and however its output was trimmed."""
    return " ".join(_PLUMBING.sub(" ", command).split())
