"""What a shell command does, as far as its words tell: whether it only looks, and whether it retries another."""

import re

from memd.core.history.failures import command_key

_QUOTED = re.compile(r"""<<.*|"(?:[^"\\]|\\.)*"?|'[^']*'?""", re.DOTALL)  # a stored command may be cut short
_SEPARATOR = re.compile(r"&&|\|\||[;|\n()]")
_PREFIX = re.compile(r"\A(?:\s*(?:\w+=\S*|env|sudo|time|timeout \S+|do|then|else)(?:\s+|\Z))*")
_GIT_FOLDER = re.compile(r"\Agit -C \S+")
_WRITES = re.compile(r"(?<![\d>])>>? *(?!/dev/null|&)[\w~./$]|\bsed -i|\s(?:--fix|--write|-delete)\b")
_LOOKS = re.compile(
    r"(?:cd|ls|cat|bat|head|tail|less|sed|awk|nl|wc|sort|uniq|cut|tr|jq|[ef]?grep|rg|ag|fd|find|tree|stat|file|du|df"
    r"|diff|cmp|which|type|command|whereis|test|\[\[?|echo|printf|pwd|ps|pgrep|lsof|ss|netstat|date|sleep|true|false"
    r"|printenv|whoami|for|if|done|fi)(?: |\Z)"
)
_CHECKS = re.compile(
    r"git (?:status|log|diff|show|blame|grep|describe|ls-\w+|rev-\w+|check-ignore"
    r"|(?:remote|branch|tag)(?: -[avlr]+.*)?\Z)"
    r"|gh (?:api|\w+ (?:view|list|diff|checks|status))|docker (?:compose )?(?:ps|logs|images|inspect)"
    r"|(?:curl|sqlite3|psql|pytest|jest|vitest|tsc|mypy)\b|(?:node -[ep]|python[\d.]* -c)\b"
    r"|\S+ (?:run )?(?:test|lint|vet|check|list|ls|show|info|why|doc|env)\b|.* --(?:help|version)\b"
)
_SUBCOMMAND = re.compile(r"[a-z][a-z:-]*")
_FILTERED = re.compile(r"\|\s*(?:head|tail|grep|rg|tee|true|echo)\b")
_LONGEST_QUOTED = 60  # characters
_ALIKE = 0.5  # the share of words that two runs have in common


def steps_of(command: str) -> list[str]:
    """The simple commands in a command line, without their quoted text and what only sets them up."""
    parts = (_PREFIX.sub("", part.strip()).split() for part in _SEPARATOR.split(_QUOTED.sub("''", command)))
    return [_GIT_FOLDER.sub("git", " ".join([words[0].rpartition("/")[2], *words[1:]])) for words in parts if words]


def without_long_text(command: str) -> str:
    """A command without its commit messages and inline scripts, which would crowd out the rest."""
    return _QUOTED.sub(lambda found: found[0] if len(found[0]) <= _LONGEST_QUOTED else '"…"', command)


def programs_of(command: str) -> set[str]:
    return {step.partition(" ")[0] for step in _working_steps(command)}


def only_looks(command: str) -> bool:
    """Whether it does no more than read or search files, as `ls`, `cat` and `grep` do."""
    return not (_working_steps(command) or _writes(command))


def changes_something(command: str) -> bool:
    """Whether it may have changed a file or the machine. Queries and test runs don't."""
    return _writes(command) or not all(map(_CHECKS.match, _working_steps(command)))


def hides_failure(command: str) -> bool:
    """Whether its exit status is that of a filter, and not of the work."""
    return bool(_FILTERED.search(_QUOTED.sub("''", command))) and bool(_LOOKS.match((steps_of(command) or [""])[-1]))


def is_same_run(one: str, other: str) -> bool:
    """Whether two commands are the same, and start in the same folder as far as they say."""
    return command_key(one) == command_key(other) and _folders(one) == _folders(other)


def is_variant(failed: str, later: str) -> bool:
    """Whether a later command tries the same thing in another way: with other options, or through another program."""
    old, new = _working_steps(failed), _working_steps(later)
    if not (old and new) or ("--help" in later and "--help" not in failed):
        return False
    words, others = set(command_key(failed).split()), set(command_key(later).split())
    if _action(old[0]) in map(_action, new):
        return len(words & others) >= _ALIKE * min(len(words), len(others))
    arguments = old[0].partition(" ")[2]
    return any(step.endswith(f" {old[0]}") or (arguments and step.partition(" ")[2] == arguments) for step in new)


def _working_steps(command: str) -> list[str]:
    return [step for step in steps_of(command_key(command)) if not _LOOKS.match(step)]


def _folders(command: str) -> list[str]:
    return [step for step in steps_of(command) if step.startswith("cd ")]


def _writes(command: str) -> bool:
    return bool(_WRITES.search(_QUOTED.sub("''", command)))


def _action(step: str) -> list[str]:
    """A step's program and subcommand, such as `git push` or `npm run build`."""
    program, *rest = step.split()
    depth = 2 if program == "gh" or rest[:1] in (["run"], ["compose"]) else 1
    return [program, *filter(_SUBCOMMAND.fullmatch, rest[:depth])]
