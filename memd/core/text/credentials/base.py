"""The base rules for credentials. They are frozen, because a message's id is a hash of what they leave of its text.

To catch more, add a rule in another file of this package. To catch less, add an exception in `harmless.py`.
A pattern runs only if its literal clue is present, and each repeat is bounded, or consumed by the match, or stops
before the pattern could start again.
"""

import re
import string
from collections.abc import Callable, Iterator

from memd.core.text.credentials.clues import RulesByClue

MARK = "[redacted]"
_MAX_PASSES = 6

Span = tuple[int, int]
Judge = Callable[[str], bool]


def replaced(text: str, find: Callable[[str], Iterator[Span]]) -> str:
    """`text` with a mark in place of all that `find` finds. Doing it again changes nothing."""
    # A mark can uncover a credential that was glued to the one it replaced, so look again.
    for _ in range(_MAX_PASSES):
        spans = sorted(find(text))
        if not spans or (cleaned := _replace(text, spans)) == text:
            return text
        text = cleaned
    return MARK  # only a crafted chain gets here, and following it to its end would be quadratic


def lowered(text: str) -> str:
    """`text` in lower case, with every character at its old offset."""
    return text.replace("İ", "i").lower()  # the one letter that grows when lowered


def credentials(text: str) -> Iterator[Span]:
    yield from by_shape(text)
    yield from by_setting(text, lowered(text))


def by_shape(text: str) -> Iterator[Span]:
    if (shapes := _SHAPES.for_text(text)) and _LONG_WORD.search(text):
        yield from _shaped_tokens(text, shapes)
    if "PRIVATE KEY" in text:
        yield from _private_keys(text)


def by_setting(text: str, lower: str) -> Iterator[Span]:
    if not (clues := set(_CLUES.for_text(lower))):
        return
    for clue, pattern, is_secret in _SETTINGS:
        if clue in clues:
            for match in pattern.finditer(lower):
                start, end = value_span(match)
                if not is_placeholder(text[start:end]) and is_secret(text[start:end]):
                    yield start, end
    for clue, pattern in _COMMANDS:
        if clue in clues:
            yield from (s for s in map(value_span, pattern.finditer(text)) if not is_placeholder(text[slice(*s)]))
    if "cookie" in clues:
        yield from _cookies(text, lower)
    for clue, pattern in _ASSIGNMENTS:
        if clue in clues:
            yield from (value_span(m) for m in pattern.finditer(lower) if _assigns_secret(text, m))


def _replace(text: str, spans: list[Span]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        if start >= done:
            pieces += [text[done:start], MARK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def value_span(match: re.Match[str]) -> Span:
    """Where the secret is in a match. Each pattern captures its value last."""
    return match.span(match.lastindex or 0)


# Tokens known by their shape: a literal prefix, and what follows it. A group marks the secret part.

_SHAPE_TABLE = (
    ("AKIA ASIA ABIA ACCA", r"[A-Z0-9]{16}\b"),  # AWS
    ("ghp_ gho_ ghu_ ghs_ ghr_", r"[A-Za-z0-9]{20,}"),  # GitHub
    ("github_pat_", r"\w{22,}"),
    ("glpat- gldt- glrt- glptt- glcbt- gloas-", r"[\w-]{20,}(?:\.\w{2}\.\w{9})?"),  # GitLab
    ("xox", r"[abcdeprs](?:\.xox[bp])?-\d[\w-]{9,}"),  # Slack
    ("xapp-", r"\d-[\w-]{10,}"),
    ("hooks.slack.com/", r"(?:services|workflows|triggers)/([\w/]{20,})"),
    ("discord.com/ discordapp.com/", r"api/webhooks/(\d+/[\w-]{20,})"),
    ("sk-", r"(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{16,}"),  # Anthropic, OpenAI, OpenRouter
    ("sk-", r"[A-Za-z0-9]{20}[\w-]*"),
    ("gsk_ xai- pplx- r8_", r"[A-Za-z0-9]{36,}"),  # Groq, xAI, Perplexity, Replicate
    ("AIza", r"[\w-]{30,}"),  # Google
    ("GOCSPX- ya29. 1//0", r"[\w-]{20}[\w.-]*(?<!\.)"),
    ("sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[A-Za-z0-9]{16,}"),  # Stripe
    ("npm_ hf_", r"[A-Za-z0-9]{30,}"),  # npm, Hugging Face
    ("pypi-Ag", r"[\w-]{30,}"),
    ("SG.", r"[\w-]{16,64}\.[\w-]{16,}"),  # SendGrid
    ("eyJ", r"[\w-]{8,}+\.[\w-]{3,}+\.[\w-]*+(?:\.[\w-]++\.[\w-]++)?"),  # JWT, signed or encrypted
    ("dop_v1_ doo_v1_ shpat_ shpss_ dapi", r"[0-9a-f]{32,}"),  # DigitalOcean, Shopify, Databricks
    ("dckr_pat_ lin_api_ hvs.", r"[\w-]{24,}"),  # Docker, Linear, Vault
    ("sntrys_ glsa_ ATATT3", r"[\w=+/-]{24,}"),  # Sentry, Grafana, Atlassian
    ("AGE-SECRET-KEY-1", r"[A-Z0-9]{50,}"),
)
# The word boundary is checked after the prefix, because `re` finds a leading literal much faster.
# A token may also follow an escaped line break, as in a JSON string.
_SHAPES = RulesByClue(
    (prefix, (prefix, re.compile(rf"{literal}(?:(?<![\w-]{literal})|(?<=\\[nrt]{literal})){rest}", re.ASCII)))
    for prefixes, rest in _SHAPE_TABLE
    for prefix in prefixes.split()
    for literal in [re.escape(prefix)]
)
_LONG_WORD = re.compile(r"[A-Za-z0-9_-]{15}")  # every token has one, and most texts do not
_LONG_STRETCH = re.compile(r" ([^ ]{15}[^ ]*+)")


def _shaped_tokens(text: str, shapes: list[tuple[str, re.Pattern[str]]]) -> Iterator[Span]:
    # A token is long and has no space, so the prefixes need not be sought in the prose around it.
    stretches = " ".join(_LONG_STRETCH.findall(f" {text}"))
    for prefix, shape in shapes:
        if prefix in stretches:
            yield from (m.span(m.lastindex or 0) for m in shape.finditer(text) if not is_sample(m[0]))


def is_sample(token: str) -> bool:
    lower = token.lower()
    return "xxxxxxxx" in lower or "your-" in lower or "your_" in lower


# Private keys

_KEY_LABEL = r"[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_KEY_BEGIN = re.compile(f"-----BEGIN {_KEY_LABEL}")
_KEY_END = re.compile(f"-----END {_KEY_LABEL}")
_BASE64 = "[A-Za-z0-9+/=]"
_KEY_GAP = r"(?:[\s>\"',]|\\{1,2}[nr])*+"
_KEY_DATA = re.compile(f"{_BASE64}{{16}}")
_UNFINISHED_KEY = re.compile(
    rf"(?:{_KEY_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,80}}+){{0,4}}+"
    rf"(?:{_KEY_GAP}{_BASE64}{{16,}}+)++"
    rf"(?:(?:\r?\n|\\n){_BASE64}++(?=[\r\n\\\"]|\Z))?"  # a short last line
)


def _private_keys(text: str) -> Iterator[Span]:
    begins = list(_KEY_BEGIN.finditer(text))
    limits = [*(begin.start() for begin in begins), len(text)]
    for begin, limit in zip(begins, limits[1:], strict=True):
        end = _KEY_END.search(text, begin.end(), limit)
        if end and _KEY_DATA.search(text, begin.end(), end.start()):
            yield begin.start(), end.end()
        elif body := _UNFINISHED_KEY.match(text, begin.end(), limit):
            yield begin.start(), body.end()


# What a value looks like

_PLACEHOLDER = re.compile(
    r"""
      \$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|\d|env:\w+) | \\?\$[{(].* | %\w+% | %[sr] | \+\w+\+ | %\(.*
    | <.*> | \#?\{.*\} | \[.*\]
    | [\W_]* | [A-Z]+(?:_[A-Z]+\d?)+ | PASS(?:WORD)? | TOKEN | SECRET
    | (?i: x+ | none | null | nil | true | false | undefined | pass | password | passwd | pwd | token )
    | (?i: (?:\w{1,12}[-_]){0,2} your[-_ a-z]* | [-_a-z]*[-_]here | placeholder | redacted )
    | (?:https?|op|vault|file)://.* | arn:.*
    """,
    re.VERBOSE | re.DOTALL,
)
_ELISIONS = (MARK[:-1], "...", "…", "***", "xxxx", "XXXX", "${", "{{")
_PATH = re.compile(r"(?:~|\.\.?|\$\w+)/\S*|/[a-z.]+/[\w./-]*|/Users/\S*|[A-Z]:\\.*|[\w/-]+\.(?:pem|key|txt|json)")
_NAME = re.compile(r"_*[A-Za-z]+\d{0,2}(?:(?:[._-]+|::|->)\d?[A-Za-z]+\d{0,2})+_*|(?i:[a-z_]*(?:password|token)[12]?)")
_JARGON = re.compile(
    r"(?i:(?:sha|md|base|utf|aes|rsa|argon|pbkdf|oauth|[hre]s|u?int|bytes)-?\d{1,3}(?:id)?(?:[-_][a-z]+\d*)*"
    r"|v?\d+(?:\.\d+)+|\d+(?:-\d+)?\+?-?(?:bits?|bytes?|char[a-z]*|digits?|days?|hours?|min[a-z]*))"
)
_TYPE_OR_STATE = re.compile(
    r"(?i:str|string|bytes|text|int|bool|boolean|any|optional|require[ds]|yes|no|empty|unset|hidden"
    r"|same|unchanged|flags?|options?|arguments?"
    r"|\w*(?:password|passwd|secret[a-z]|field)\w*)"
)
_DIGIT, _LETTER = re.compile(r"\d"), re.compile(r"[^\W\d_]")
_SYMBOL = re.compile(r"[!@#$%^&*+](?=\w)")
_CASE_CHANGE = re.compile(r"[a-z][A-Z]")
_PLAIN_TOKEN = re.compile(r"[\w+/-]{16,}=*")
_HASH_OR_UUID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SENTENCE = re.compile(r"[A-Z][a-z]* .*[.:!?] ?|\s.*|.*\s|(?i:.* password\b.*|password[ :].*)")


def is_placeholder(value: str) -> bool:
    return any(part in value for part in _ELISIONS) or bool(_PLACEHOLDER.fullmatch(value) or _PATH.fullmatch(value))


def _looks_random(value: str) -> bool:
    """Whether a value is unlike a word, a number or a name in code."""
    if len(value) < 8 or " " in value or _JARGON.fullmatch(value):
        return False
    if len(value) >= 16 and len(_CASE_CHANGE.findall(value)) * 5 >= len(value):
        return True
    return bool(_DIGIT.search(value) and _LETTER.search(value)) and not _NAME.fullmatch(value)


def looks_like_password(value: str) -> bool:
    """Whether a value could be a password: a lower bar than `_looks_random`, since people choose these."""
    if len(value) < 5 or _JARGON.fullmatch(value):
        return False
    if _NAME.fullmatch(value):
        return bool(_DIGIT.search(value)) and "." not in value and "pass" not in value.lower()
    return bool(_DIGIT.search(value) or _SYMBOL.search(value)) or _looks_random(value)


def _looks_issued(value: str) -> bool:
    """Whether a value looks machine-issued: the highest bar, for prose, where "key" mostly means something else."""
    return bool(_PLAIN_TOKEN.fullmatch(value)) and _looks_random(value) and not _HASH_OR_UUID.fullmatch(value)


def _looks_like_basic_auth(value: str) -> bool:
    return _looks_random(value) or (len(value) % 4 == 0 and bool(_CASE_CHANGE.search(value) or "=" in value))


def _any_value(value: str) -> bool:
    return True


# Values known by their setting. These patterns read the lowered text.

# A quote followed by ") " closes a string, as in `input("Password: ") or "x"`.
_QUOTED = (
    r"""\\?(?P<quote>["'`])(?![),][\s)])"""
    r"(?P<quoted>(?:(?!(?P=quote))[^\\\n]|\\(?!(?P=quote)[\s,}\]]).){1,4096}+)\\?(?P=quote)"
)
# A bare value is no call, subscript or template. It may hold punctuation, but not the next field's name.
_BARE = (
    r"(?![$\\]?[<{(\[]|[=:>?]|(?:\w++\.[\w.]++|[a-z_]++\d{0,3}+[a-z_]*+)[(\[<])"
    r"""(?P<bare>(?:[^\s"'`\\,;&.)\]}]|[,;&.)\]}]{1,3}+(?=[\w!@#$%^+-])(?![\w-]{1,40}+[=:]))++)"""
)
_VALUE = f"(?:{_QUOTED}|{_BARE})"
# What follows a space may be another flag or assignment, which the match must not swallow.
_SPACE = r""" (?!-|[\w-]{1,60}+["']? ?[=:][^=])"""
_IS = (
    r"(?: (?:for|of|on|to|in)(?: [^\s]{1,40}+){1,4}?)?"
    r"(?: (?:is|was|should be|will be)(?: now| still| set to)?:?|'s| to|:) "
)
_PASSWORD_WORDS = ("password", "passphrase", "passcode")
_TOKEN_WORDS = ("token", "secret", " key")

_SETTING_TABLE: list[tuple[str, str, Judge]] = [
    (
        "://",
        r"""://[^\s:/@"'\[]*+:(?!\d{1,5}[/?#,])((?:[^\s/@"'<>]*+@(?=[^\s/@"'<>]*+@))*+[^\s/@"'<>]*+)@""",
        _any_value,
    ),
    ("https://", r"https://([\w-]{20,}+)@", _looks_random),
    ("://", r"[?&](?:key|sig|signature|x-amz-signature)=([\w%+/=-]{16,}+)", _looks_random),
    ("bearer ", r"bearer {1,4}([\w~+/-]++(?:[.|:][\w~+/-]++)*+=*+)", _looks_random),
    ("basic ", r"basic ((?:[a-z0-9+/]{4}){2,}+(?:[a-z0-9+/]{2}==|[a-z0-9+/]{3}=))", _looks_like_basic_auth),
    *(
        ("authorization", rf"""authorization\\?["']?\]? ?[:=,] {{0,4}}\\?["']?{rest}""", judge)
        for rest, judge in (
            (r"basic ([a-z0-9+/]++=*+)", _looks_like_basic_auth),
            (r"(?:[a-z-]{3,12} )?([\w~+/-]++(?:[.|:][\w~+/-]++)*+=*+)", looks_like_password),
        )
    ),
    ("identified ", r"identified (?:with \w+ )?by '([^'\n]++)'", _any_value),
    ("password '", r"(?:with|encrypted|login) password '([^'\n]++)'", _any_value),
    ("</password>", r"<password>([^<\n]++)</password>", _any_value),
    *((word, f"{word}{_IS}{_VALUE}", looks_like_password) for word in _PASSWORD_WORDS),
    ("password is", r"""password is:? ["']([^\s"']{4,}+)["']""", lambda v: not _TYPE_OR_STATE.fullmatch(v)),
    ("password ", f"password{_SPACE}{_VALUE}", lambda value: looks_like_password(value) and " " not in value),
    *((word, f"{word}(?:{_IS}| ){_VALUE}", _looks_issued) for word in _TOKEN_WORDS),
]
_SETTINGS = [(clue, re.compile(pattern), judge) for clue, pattern, judge in _SETTING_TABLE]


# Command lines. These read the text as it is, because `-p` and `-P` differ.

_ARGUMENTS = r"(?:(?:[ \t]|\\\n)++[^\s|;&]{1,200}+){0,16}?(?:[ \t]|\\\n)++"
_WORD = r"""(?:"([^"\n]++)"|'([^'\n]++)'|(?![-<{\[]|\$\()([^\s"'`;|]++))"""
_CURL_USER = r"""(?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])["']?[^\s:"']{0,100}+"""
_COMMAND_TABLE = (
    ("curl", rf"curl{_ARGUMENTS}{_CURL_USER}:{_WORD}"),
    ("mysql", rf"mysql[a-z]{{0,6}}{_ARGUMENTS}-p{_WORD}"),
    ("mariadb", rf"mariadb(?:-dump)?{_ARGUMENTS}-p{_WORD}"),
    ("sshpass", rf"sshpass -p ?{_WORD}"),
    ("redis-cli", rf"redis-cli{_ARGUMENTS}-a {_WORD}"),
    (" login ", rf"(?:docker|podman|az|oc|registry) login{_ARGUMENTS}-p {_WORD}"),
)
_COMMANDS = [(clue, re.compile(pattern)) for clue, pattern in _COMMAND_TABLE]


# Cookies

_COOKIE_HEADER = re.compile(r"""cookie(?:\\?["']?: ?|(?<=--cookie) )\\?["']?((?:[\w.-]++=[^\s;"'`\\]*+(?:; ?)?)++)""")
_COOKIE = re.compile(r"([\w.-]++)=([^;]*+)")
_COOKIE_ATTRIBUTES = {"domain", "expires", "max-age", "path", "samesite"}


def _cookies(text: str, lower: str) -> Iterator[Span]:
    for header in _COOKIE_HEADER.finditer(lower):
        for cookie in _COOKIE.finditer(lower, *header.span(1)):
            value = text[slice(*cookie.span(2))]
            if cookie[1] not in _COOKIE_ATTRIBUTES and not is_placeholder(value) and looks_like_password(value):
                yield cookie.span(2)


# Assignments and flags whose name ends in a word for a secret. `max_tokens` and `password_file` do not.

_SECRET_NAMES = {
    "pass": r"pass(?:word|wd|phrase|code|(?<![a-z]pass))",
    "pwd": "pwd",
    "secret": "secret",
    "token": "token",
    "credential": "credentials?",
    "auth": "auth",
    "key": r"key(?:_base|-data)?",
}
_SUFFIX = r"(?:_(?:prod|production|staging|dev|test|live|value|old|new)|_?\d)?"
_SIGN = (
    r"""(?:\\?["']\]?|\*\*)?(?:: ?(?:str|string))?[ \t]{0,20}+(?:=>|:=|:-|=|:(?:\*\*(?= ))?)[ \t]{0,20}+"""
    r"""(?:[br](?=["']))?"""
)
_ASSIGNMENTS = [
    (clue, re.compile(rf"(?P<name>{name}){_SUFFIX}(?P<sign>{_SIGN}|{_SPACE}){_VALUE}"))
    for clue, name in _SECRET_NAMES.items()
]
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_SECRET_KEY = re.compile(
    r"(?:api|access|secret|private|signing|encryption|master|account|auth|app|license|client|subscription)"
    r"[-_. ]?$"
)


def is_user_of_url(text: str, start: int, value: str) -> bool:
    """Whether the name at `start` is the user in `://user:password@host`, whose host is no part of the secret."""
    return text.endswith("://", 0, start) and "@" in value


def _assigns_secret(text: str, match: re.Match[str]) -> bool:
    word, sign, start = match["name"], match["sign"], match.start()
    value = text[slice(*value_span(match))]
    before = text[max(0, start - 60) : start]
    lead = before.rstrip(_NAME_CHARACTERS)
    prefix = before[len(lead) :]
    is_flag = prefix.startswith("--")
    if (sign == " " and not is_flag) or is_placeholder(value) or is_user_of_url(text, start - len(prefix), value):
        return False
    is_variable = sign in ("=", ":-") and (prefix + text[start : match.end("name")]).isupper()

    if word.startswith("key") and not _SECRET_KEY.search(before.lower()):
        return is_variable and bool(prefix) and "PUBLIC" not in prefix and _looks_issued(value)
    if not word.startswith(("pass", "pwd")):
        return _looks_random(value) or (is_variable and word != "auth" and looks_like_password(value))
    if word in ("pass", "pwd") and not prefix.isupper():  # more often a test result or a folder
        return _looks_random(value) or (sign == "=" and looks_like_password(value))
    if match["quoted"]:
        return not _SENTENCE.fullmatch(value)
    if looks_like_password(value):
        return True
    # What is left is a plain word, which may as well be prose or a variable.
    after = text[match.end() : match.end() + 2]
    ends_line = after[:1] in ("", "\n", "\r")
    if sign == " ":
        return (ends_line or after in (" -", " |", " &")) and not _TYPE_OR_STATE.fullmatch(value)
    if sign in ("=", ":-") and (is_flag or is_variable):
        return True
    if not value.isalnum() or _TYPE_OR_STATE.fullmatch(value):
        return False
    if sign == "=":
        return not after.startswith((",", ")"))
    return sign == ": " and ends_line and lead.rstrip(" \t-")[-1:] in ("", "\n")  # as in YAML


_ALL_CLUES = {"cookie", *(row[0] for table in (_SETTINGS, _COMMANDS, _ASSIGNMENTS) for row in table)}
_CLUES = RulesByClue((clue, clue) for clue in _ALL_CLUES)
