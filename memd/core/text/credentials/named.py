"""Values that follow the name of a secret, in any configuration format, programming language or human language."""

import re
import string
from collections.abc import Iterator

from memd.core.text.credentials.base import Span, is_placeholder, is_user_of_url, looks_like_password, value_span
from memd.core.text.credentials.clues import RulesByClue
from memd.core.text.credentials.randomness import HEX, UUID, is_random, is_secret_like
from memd.core.text.credentials.words import FOREIGN_PASSWORD, Kind, kind_of

_CLUES = """
    pass pw psw psk pin secret token key cred auth _pat jwt pepper salt hmac totp sess
"""
_NAMES = RulesByClue((clue, re.compile(rf"{clue}(?:[a-z0-9_]|[.-](?=[a-z])){{0,60}}+")) for clue in _CLUES.split())
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"

_QUOTE = r"""\\?["'`]"""
_BREAK = r"(?:\r?\n|\\n)"
_BARE_CHARACTER = r"""(?:(?![,;&][\w-]{1,40}=[^=\s])[!#-&(-;=?-\[\]-_a-~])"""
_VALUE = (
    rf"""(?:[brfuL@]?{_QUOTE}{{1,3}}(?P<quoted>[^"'`\\\n]{{4,256}}+)(?={_QUOTE})|\{{(?P<braced>[^\s{{}}]{{6,80}}+)\}};"""
    rf"|{_QUOTE}?(?P<bare>{_BARE_CHARACTER}{{4,256}}+))"
)
_REST_OF_VALUE = re.compile(rf"{_BARE_CHARACTER}*+")
_TYPE = r"(?:\[\d*\]|: ?&?[A-Za-z][\w.<>\[\]?]{1,30}(?= ?=)| string(?= ?=))?"
_ASSIGNED = rf"""[\\"'`\]*]{{0,4}}+{_TYPE}[ \t]{{0,40}}+(?:=>|[:?]?=|:-?|：|<-|->|→)(?![=:])\*{{0,2}}[ \t]{{0,40}}+"""
_FIELD = rf"""(?:value|default|content){_QUOTE}?[ \t]{{0,20}}+[:=] ?"""
_LINKED = "|".join(
    (
        rf"{_ASSIGNED}(?:[>|][-+]?)?(?:{_BREAK}(?:```\w{{0,10}})?){{1,3}}[ \t]{{0,40}}+(?:- )?",  # on the next line
        rf"{_ASSIGNED}(?:\[|\[\]byte\(|[\w.:]{{1,30}}\()(?={_QUOTE})",  # in a list, or wrapped in a call
        rf"""[\\"',:{{\s]{{1,60}}+(?:type ?= ?string\s{{1,20}})?{_FIELD}""",  # in a field beside the name
        rf"(?:{_QUOTE} ?, ?|\(|{_QUOTE}?[)\]]? (?:\|\||\?\?|\?:|or) )(?=@?{_QUOTE})",  # an argument, or a default
        r"""[\\"'\])]{1,5}\.(?:type|fill|send_?[kK]eys)\(""",  # typed into a form
        r"""["']?(?: \w{1,20}+="\w{1,20}+"){0,3}+>\s{0,40}+(?:<!\[CDATA\[|<value>)?""",  # XML
        r"</(?:key|name)>\s{0,40}+<(?:string|value)>",
        r"[`*]{0,2} {0,40}+\| {0,40}+|[ \t]{1,40}+(?!-|[\w.-]{1,60}+=[^=\s])",  # the next cell or word
    )
)
_DIRECT, _INDIRECT = re.compile(_ASSIGNED + _VALUE), re.compile(f"(?:{_LINKED}){_VALUE}")
_CODE = re.compile(r"[\w.:&*!?]*[a-z]{2}\w*[(\[]|[\w.]+\?\.|[(\[]")
_PASSPHRASE = re.compile(r"[A-Za-z]{3,}+(?:-[A-Za-z]{3,}+){2,}+")
_GROUPS = re.compile(r"(?=.*\d)(?=.*[A-Za-z])(?:[A-Z0-9]{4,8}(?:-[A-Z0-9]{4,8}){2,}|[a-z0-9]{4}(?:-[a-z0-9]{4}){3,})")
_DIRECTIVE = re.compile(r"(?:(?:ENV|ARG|setx?|setenv|#define) )[A-Z_]+|requirepass|masterauth|rootpw|bindpw|auth_pass")

_COPULA = r"(?: ?[:：=]|\s(?:is|was|ist|lautet|est|es|é|è|är|er|on|to|je|это|[—–-]):?(?=\s)|[是为為は는은])"
_SAID = r"""\s{0,4}+["'`«„“「]? ?([!#-&*-;=?-Z^_a-z~]{5,64}+)"""
_NEXT_WORD, _AFTER_COPULA = re.compile(_SAID), re.compile(_COPULA + _SAID)
# Code, "8-digit", emphasis or a number.
_NO_PASSWORD = re.compile(r"[=/{}\[\]<>]|\A\d{0,3}-|\A\*(?:\D*|.*\*)\Z|\A[\d.]{1,7}\Z")
# A word with digits and a symbol, which is a password wherever it stands in the clause. "Issue#12" is none.
_STRONG = re.compile(
    r"(?<![!-&(-~])(?!Issue|Ticket|Build|Step|Line|Case|Test|Pull)[A-Z][a-z]{3,20}+(?:[!@#$%&*]\d{2,8}+|\d{2,8}+[!@#$%&*])"
    r"(?![A-Za-z\d]|\.\w)"
)
_CLAUSE = re.compile(r"(?:[^\n.,;(){}=]|\.(?=\w)){0,48}")
_A_USER = r"(?:user(?:name)?|login):? (?:is )?[^\s]{1,60}+ (?:and |/ )?"
_PASSWORD_WORDS = RulesByClue(
    [
        *((word, re.compile(word)) for word in (*FOREIGN_PASSWORD, "password", "passphrase", "mdp", "clave")),
        ("pw", re.compile(r"pw(?<![\w$-]pw)d?(?= (?:is|was|for) )")),
        *((f" {word} ", re.compile(rf"{_A_USER}{word}(?= )")) for word in ("pass", "pw", "pwd")),
    ]
)
_NAMED_AFTERWARDS = re.compile(r"(?: \(| is | as )(?:the|my|your|our) (?:\w{1,20} ){0,2}\Z")
_PASSWORD_ITSELF = re.compile(r"password(?:[).,\r\n]|\Z| for )")  # and not "the password field"
_LAST_WORD = re.compile(r"""(?<![^\s"'`])([^\s"'`]{6,64}+)["'`]?\Z""")


def find(text: str, lower: str) -> Iterator[Span]:
    seen, done = set(), 0
    for start, end in sorted(m.span() for name in _NAMES.for_text(lower) for m in name.finditer(lower)):
        if end in seen or end < done:
            continue
        seen.add(end)
        before = text[max(0, start - 60) : start]
        start -= len(before) - len(before.rstrip(_NAME_CHARACTERS))
        if span := _value_of(text, start, end):
            done = span[1]
            yield span
    for word in _PASSWORD_WORDS.for_text(lower):
        yield from filter(None, (_said_after(text, found.end()) for found in word.finditer(lower)))
        if word.pattern in FOREIGN_PASSWORD:  # the base rules do this for English
            yield from filter(None, (_stated_at(text, found.end()) for found in word.finditer(lower)))
        elif word.pattern == "password":
            yield from filter(None, (_said_before(text, lower, found.start()) for found in word.finditer(lower)))


def _value_of(text: str, start: int, end: int) -> Span | None:
    """The secret that belongs to the name at this place, if there is one."""
    for pattern in (_DIRECT, _INDIRECT):
        if not (match := pattern.match(text, end)):
            continue
        first, last = value_span(match)
        value = text[first:last]
        if match["bare"]:
            value = value.rstrip(".,;:)]}")
        is_directive = match["bare"] and value.isalpha() and match[0][0] == " "
        if is_directive and not _DIRECTIVE.fullmatch(text[max(0, end - 80) : end].rpartition("\n")[2].strip()):
            continue  # the next word of a sentence, which is by far the most common case
        if (kind := kind_of(name := text[start:end])) in ("", "other") or is_user_of_url(text, start, value):
            return None
        if is_placeholder(value) or (match["bare"] and _CODE.match(value) and not _is_one_password(value)):
            continue
        is_literal = match["quoted"] and "_" in name and len(value) >= 8 and " " not in value
        is_password = kind == "password" and (is_directive or (is_literal and looks_like_password(value)))
        if is_password or _fits(value, name, kind, direct=pattern is _DIRECT):
            is_cut = last - first == 256 and (rest := _REST_OF_VALUE.match(text, last))
            return first, rest.end() if is_cut and rest else first + len(value)
    return None


def _is_one_password(value: str) -> bool:
    """Whether a value with a bracket in it is a generated password, and no call."""
    return "." not in value and "_" not in value and is_random(value) and not value.split("(")[0].isalpha()


def _fits(value: str, name: str, kind: Kind, *, direct: bool) -> bool:
    if " " in value or "://" in value:
        return False
    is_code = direct or not name.isalpha() or not (name.islower() or name.istitle())  # and no word of a sentence
    if kind == "maybe":
        is_hash = bool(HEX.fullmatch(value) or UUID.fullmatch(value))
        return len(value) >= 16 and is_random(value) and (name.isupper() or not is_hash)
    if is_code and (UUID.fullmatch(value) or _GROUPS.fullmatch(value) or is_random(value)):
        return len(value) >= 16 or name.lower() not in ("pass", "pin", "auth") or not HEX.fullmatch(value)
    is_passphrase = direct and bool(_PASSPHRASE.fullmatch(value))
    if kind == "token":
        return (is_passphrase and name.isupper()) or (is_secret_like(value) and (is_code or is_random(value)))
    if name.lower().endswith("pin"):
        return direct and value.isdigit() and len(value) <= 8 and name != "pin"
    if name.lower() in ("pass", "pwd"):  # more often a verb, a test result or a folder
        return is_secret_like(value) and (direct or is_random(value))
    return is_passphrase or is_secret_like(value) or (direct and name.isupper() and looks_like_password(value))


def _said_after(text: str, at: int) -> Span | None:
    """The password in a clause that names one: the next word, or the one after an "is" or a colon."""
    if text[at - 1 : at + 1].isascii() and text[at : at + 1] not in " :=":
        return None  # part of a name
    reach = clause.end() + 1 if (clause := _CLAUSE.match(text, at)) else at
    linked = (
        match
        for match in _AFTER_COPULA.finditer(text, at, reach + 70)
        if match.start() < reach - 1 or match.start() <= at + 1
    )
    for match in filter(None, (_NEXT_WORD.match(text, at), *linked)):
        value = match[1].rstrip(".,;:?")
        if value[:1].isalnum() and not re.search("[=/]", value) and not is_placeholder(value) and is_secret_like(value):
            return match.start(1), match.start(1) + len(value)
    strong = _STRONG.search(text, at, reach + 30)
    return strong.span() if strong and strong.start() < reach else None


def _stated_at(text: str, at: int) -> Span | None:
    """The word right after "password:" or "password is", where even a weak password is taken for one."""
    if not (match := _AFTER_COPULA.match(text, at)):
        return None
    value = match[1].rstrip(".,;:?")
    is_password = looks_like_password(value) and not (is_placeholder(value) or _NO_PASSWORD.search(value))
    return (match.start(1), match.start(1) + len(value)) if is_password else None


def _said_before(text: str, lower: str, at: int) -> Span | None:
    """The value in "… is the password" or "… (my admin password)"."""
    if not _PASSWORD_ITSELF.match(lower, at):
        return None
    link = _NAMED_AFTERWARDS.search(lower, max(0, at - 52), at)
    word = link and _LAST_WORD.search(text, max(0, link.start() - 66), link.start())
    return word.span(1) if word and not is_placeholder(word[1]) and is_secret_like(word[1]) else None
