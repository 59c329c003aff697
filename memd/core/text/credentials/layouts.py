"""Secrets that are known by their position: in a command, a login, a table or a list of words."""

import re
from collections.abc import Callable, Iterator

from memd.core.text.credentials.base import MARK, Span, is_placeholder, is_sample, looks_like_password, value_span
from memd.core.text.credentials.clues import RulesByClue
from memd.core.text.credentials.randomness import UUID, entropy, is_random, is_secret_like
from memd.core.text.credentials.words import kind_of

_Rule = tuple[str, re.Pattern[str], Callable[[str], bool]]

_ARGUMENT = r"(?: ++[^\s|;&]{1,200}+)"
_WORD = r"""(?:"([^"\n]{1,200}+)"|'([^'\n]{1,200}+)'|(?![-<{\[]|\$\()([^\s"'`;|]{1,200}+))"""
_PROGRAM = r"(?:^|[;&|$!>:`] ?)[\w-]{1,30}+"  # the first word of a command
_USER = r"[\w.@\\-]{1,60}+"
# Programs, and the short flag that takes their password.
_FLAGS = (
    ("mongosh mongodump mongorestore mongoexport mongo cqlsh cypher-shell altool bcp 7z 7za rar unrar", "-p ?"),
    ("sqlcmd bcp zip unzip ipmitool mosquitto_pub mosquitto_sub", "-P ?"),
    ("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami add-generic-password", "-w "),
    ("ssh-keygen", "-[NP] "),
    ("snmpwalk snmpget", "-[AX] "),
    ("openssl", "-k "),
    ("valkey-cli", "-a "),
    ("influx", "-t "),
    ("cypress", "--key "),
    ("unlock-keychain create-keychain", "-p "),
    ("smbclient rpcclient", f"-U ?['\"]?{_USER}%"),
    ("lftp", f"-u {_USER},"),
    ("http https", f"(?:-a|--auth) {_USER}:"),
)
_CALLS_WITH_A_KEY = {
    "jwt.": r"jwt\.(?:sign|verify|encode|decode)",
    "hmac": r"(?:createHmac|hmac\.new)",
    "fernet(": "Fernet",
    "aes.new(": r"AES\.new",
    "keyspec(": "SecretKeySpec",
}
_PARAMETER = r"(?:(?:\{[^{}\n]{0,120}+\}|[^,(){}\n]{1,120}+), ?)"
_LITERAL = r"""b?["']([^\s"']{6,200}+)["']"""
_LONG_LITERAL = r"""b?["']([^\s"']{12,200}+)["']"""
_JOINS_A_NETWORK = rf"""(?:Multi)?\.(?:begin|softAP|connect|addAP)\({_PARAMETER}["']([^"'\n]{{8,63}}+)["']"""
_APP_PASSWORD = r"((?:[a-z]{4} ){3}[a-z]{4})"
_SALT_ENTROPY = 4.8  # bits a character; a sentence or a path has less
_INSIDE_QUOTES = r"""([^\s"'`;|]{4,200}+)"""


def _always(_: str) -> bool:
    return True


def _is_strong(value: str) -> bool:
    return is_secret_like(value) and not re.search(r"[/=:.]", value) and not value.islower()


def _is_issued(value: str) -> bool:
    return is_random(value) and not UUID.fullmatch(value)


def _is_signing_key(value: str) -> bool:
    return _is_phrase(value) or _is_issued(value)


def _is_login_password(value: str) -> bool:
    return _is_phrase(value) or is_secret_like(value)


def _is_phrase(value: str) -> bool:
    """Whether a value is words with a number at the end."""
    return (
        len(value) >= 12 and bool(re.fullmatch(r"(?:[A-Za-z]++[-_]?){1,8}+\d{2,}+!?", value)) and not is_sample(value)
    )


def _is_one_value(value: str) -> bool:
    return looks_like_password(value) and not re.search(r"[;&,](?:[A-Z_]+|[A-Za-z][a-z]+)=|[).,]$", value)


def _is_no_variable(value: str) -> bool:
    return not re.match(r"[$%@{]|[\w.]+[(\[]", value)


def _is_salt(value: str) -> bool:
    """Whether a value is drawn from all printable characters, and so may hold spaces and brackets."""
    return entropy(value) > _SALT_ENTROPY


def _is_word_list(value: str) -> bool:
    """Whether these are the words of a seed phrase, which has none of the words that hold a sentence together."""
    return {"the", "and", "for", "with", "are", "was", "not", "from", "your", "its"}.isdisjoint(value.lower().split())


_SEED = (
    r"""[^\n]{0,40}?[\s:="'`]{1,8}+((?:(?:\d\d?[.)] ?)?[a-z]{3,8}+[ ,\n]{1,3}+){11,23}(?:\d\d?[.)] ?)?[a-z]{3,8}+)\b"""
)
_TABLE: list[tuple[str, str, Callable[[str], bool]]] = [
    (" -", rf" -[pPwWak] ?{_WORD}", _is_strong),
    ("htpasswd", rf"htpasswd(?: -\w++){{0,4}}? -[a-zA-Z]{{0,4}}b\w*+{_ARGUMENT}{{1,5}} {_WORD}", looks_like_password),
    # In an environment file, a value runs to the end of its line, whatever punctuation it holds.
    *(
        (f"{word}=", rf"""{word}=(?<=[A-Z_]{word}=)(?!\$)([^\s"'`\\]{{6,200}}+)(?<!;)(?=\r?$)""", _is_one_value)
        for word in ("PASSWORD", "PASS", "SECRET")
    ),
    (
        "sess",
        r"sess(?:ion)?(?:_?id)?=(?<!_id=)([\w%.+/-]{20,}+=*+)(?=[;'\"])",
        _is_issued,
    ),  # a cookie without its header
    ("curl", rf"curl{_ARGUMENT}{{0,16}}? ++-b [\"']?[\w.-]{{1,60}}+=([^\s;\"']{{12,}}+)", is_random),
    ("pass:", rf"-pass(?:in|out|word)? [\"']?pass:{_INSIDE_QUOTES}", _always),
    ("chpasswd", rf"(?:echo|printf) [\"']?{_USER}:{_INSIDE_QUOTES}[\"']? ?\| ?(?:sudo )?chpasswd", _always),
    *(
        (
            "|",
            rf"{writer}(?: -n| '%s')? {_WORD} ?\|[^\n|]{{0,100}}?(?:sudo -S|-stdin|--with-token| passwd|secret )",
            _always,
        )
        for writer in ("echo", "printf")  # `re` finds a leading literal much faster than a choice
    ),
    ("<<<", rf"(?:sudo -S|-stdin|--with-token)[^\n<]{{0,80}}+<<< ?{_WORD}", _always),
    ("convertto-securestring", rf"(?i:ConvertTo-SecureString(?: -String)?) {_WORD}", _always),
    *(
        (lead, rf"{lead}{_ARGUMENT} {_WORD}", looks_like_password)
        for lead in ("net user", "add_user", "change_password", "wpa_passphrase")
    ),
    ("net use ", rf"net use{_ARGUMENT}{{1,3}}? /(?i:u(?:ser)?):\S{{1,80}}+ (?!/){_WORD}", looks_like_password),
    ("net use ", rf"net use{_ARGUMENT}{{1,2}}? (?![/\\]){_WORD}(?= /(?i:u(?:ser)?):)", looks_like_password),
    ("login ", rf"{_PROGRAM} login(?: --?\w{{1,20}}+){{0,3}}+ ([\w-]{{20,200}}+)(?=\r?$|;| &&)", _is_issued),
    ("pass ", rf" -(?:src|dest)?(?:store|key)pass {_WORD}", looks_like_password),  # Java's tools
    ("alias set ", rf"alias set{_ARGUMENT} https?://\S{{1,200}}+{_ARGUMENT} {_WORD}", _always),  # MinIO
    ("api_hash", r"""(?i:api_hash)["']? ?[=:] ?["']?([0-9a-f]{32})\b""", _always),  # Telegram
    ("master.key", r"master\.key:?\s{1,4}([0-9a-f]{32})\b", _always),  # Rails
    ("passphrase is", r"""passphrase is:? ["“]([^"”\n]{8,200}+)["”]""", _is_word_list),
    ("pass:", r"""user(?:name)?: ?["'][^"'\n]{1,80}+["'],\s{0,20}+pass: ?["']([^"'\s]{6,200}+)["']""", _always),
    ("+login ", rf"\+login {_USER} (?!\+){_WORD}", looks_like_password),
    ("curl", rf"""curl{_ARGUMENT}{{0,16}}? ++(?:-u|--user) (["']){_USER}:((?:(?!\1)[^\n$]){{4,200}}+)\1""", _always),
    ("password=", r"""; ?Password=([^\s;"'`]{4,200}+)(?=[;"'])""", _is_no_variable),  # in a connection string
    ("define(", r"define\( ?'\w{1,40}_(?:KEY|SALT)', {0,20}+'([^'\n]{48,200}+)'", _is_salt),
    ("nuget ", rf"nuget (?:push{_ARGUMENT}{{0,8}}? (?:-k|-(?i:apikey))|(?i:setapikey)) {_WORD}", is_random),
    ("is generated for", r"password is generated for \S{1,80}: (\S{6,80}+)", _always),  # MySQL's first start
    ("+cwjap", r'\+CWJAP\w{0,4}=\\?"[^"\n]{1,64}+",\\?"([^"\\\n]{8,64}+)', _always),  # a Wi-Fi modem's command
    ("psk=", r'psk="([^"\n]{8,63}+)"', _always),
    *(
        ("pass", rf"""{word}(?:["']? ?[=:] ?["']|=){_APP_PASSWORD}(?=["']|\r?$)""", _is_word_list)
        for word in ("pass(?<![a-z]pass)(?:word)?", "Password", "PASS(?<![A-Z]PASS)(?:WORD)?")
    ),
    ('"key"', r'"user(?:name)?": ?"[^"\n]{1,80}+",\s{0,20}+"key": ?"([0-9a-f]{32,64}+)"', _always),
    ("community ", rf"(?:snmp-server |r[ow])community {_WORD}", is_secret_like),
    ("mysqladmin", rf"mysqladmin{_ARGUMENT}{{0,8}}? password {_WORD}", _always),
    ("auth ", rf"AUTH(?: \w{{1,30}})?? {_WORD}(?=\r?$)", is_secret_like),
    ("identified by", rf"(?i:identified by) {_WORD}", looks_like_password),
    *((tool, rf"{tool}(?: -\w++)? \w{{1,40}}/([^\s@/]{{4,80}}+)", _always) for tool in ("sqlplus", "expdp", "impdp")),
    ("jdbc:oracle", r"jdbc:oracle:\w{1,10}:\w{1,40}/([^\s@]{1,80}+)@", _always),
    ("@tcp(", r":([^\s:\"']{1,80})@tcp\(", _always),
    ("@", r":(?<=\w:)([^\s:@/\"']{6,80}+)@[\w-]", is_secret_like),
    ("://", r"://[\w.-]{1,60}+:([^\s:@]{6,80}+)@[\w-]", is_secret_like),  # with a slash that wasn't escaped
    ("appid=", r"[?&](?i:appid)=(\w{20,}+)", is_random),
    ("://", r"[?&](?:code|access|hmac|sas|x-goog-signature)=([\w%+/=.-]{20,}+)", is_random),
    (
        ":",
        r":(?:\d{4,5}|\*):[\w*-]{1,60}+:[A-Za-z*][\w*.-]{0,60}+:([^\s:\"']{4,200}+)(?!\S)",
        looks_like_password,
    ),  # .pgpass
    (":$", r":(\$(?:[156y]|2[aby]|apr1|argon2id?)\$[\w$./=,+]{20,200}+)", _always),  # shadow and htpasswd files
    *(
        (clue, rf"""(?i:{clue})\w{{0,20}}+ ?[=:]? ?[(\[]["'][^"'\n]{{1,80}}+["'], ?{_WORD}""", _is_login_password)
        for clue in ("auth", "login", "credential")
    ),
    *(
        (clue, rf"(?i:{clue})s?\b[^\n/]{{0,40}}?[ :]{_USER} ?[/:] ?([^\s\"'`/,]{{6,64}}+)(?<!\.)", _is_strong)
        for clue in ("login", "log in", "credential", "creds")
    ),
    *(
        (clue, f"(?i:{clue}){_SEED}", _is_word_list)
        for clue in ("seed", "mnemonic", "recovery", "wallet", "backup phrase")
    ),
    ("app password", rf"(?i:app password)[^\n]{{0,30}}?[:=s] ?[\"']?{_APP_PASSWORD}(?! ?\w)", _is_word_list),
    (
        " codes",
        r"(?i:recovery|backup) codes[^\n:]{0,30}:\s{1,4}((?:[,\s]{0,3}+(?=[\w-]{0,12}\d)\w{4,6}-?\w{4,6}\b)++)",
        _always,
    ),
]
_TABLE_RULES = [(clue.lower(), re.compile(pattern, re.MULTILINE), judge) for clue, pattern, judge in _TABLE]
_FLAG_RULES: list[_Rule] = [
    (f"{program} ", re.compile(rf"{program}(?<![\w-]{program}){_ARGUMENT}{{0,16}}? ++{flag}{_WORD}"), _always)
    for programs, flag in _FLAGS
    for program in programs.split()
]
_CALL_RULES: list[_Rule] = [
    *((clue, re.compile(rf"(?i:{clue}){_JOINS_A_NETWORK}"), _always) for clue in ("wifi", "wlan")),
    ("client(", re.compile(rf"""lient\(["']AC[0-9a-f]{{32}}["'],\s{{0,20}}+{_LONG_LITERAL}"""), _is_issued),  # Twilio
    *(
        (clue, re.compile(rf"""{call}\({_PARAMETER}{{1,2}}?["']{_USER}["'], ?{_LITERAL}"""), is_secret_like)
        for clue, call in (("connect", "onnect(?:ion)?"), ("mysqli(", "mysqli"), ("pdo(", "PDO"))
    ),
    *(
        (clue, re.compile(rf"{call}\({_PARAMETER}{{0,2}}?{_LONG_LITERAL}"), _is_signing_key)
        for clue, call in _CALLS_WITH_A_KEY.items()
    ),
]
_RULES = RulesByClue((clue, (pattern, judge)) for clue, pattern, judge in _TABLE_RULES + _FLAG_RULES + _CALL_RULES)

_HEADER = re.compile(r"[\w \"|,;\t-]{1,300}+\r?")
_HEADER_ENDS = {
    word: re.compile(rf"{word}[\w \"|,;\t-]{{0,300}}+\r?(?=\n)") for word in ("passw", "secret", "token", "key")
}
_ROW = re.compile(r"\n([^\n]*+)")


def find(text: str, lower: str) -> Iterator[Span]:
    for pattern, is_secret in _RULES.for_text(lower):
        for start, end in map(value_span, pattern.finditer(text)):
            value = text[start:end]
            if (value.count("$") > 2 or not is_placeholder(value)) and MARK not in value and is_secret(value):
                yield start, end
    if "\n" in text:
        yield from _columns(text, lower)


def _columns(text: str, lower: str) -> Iterator[Span]:
    """The cells under a heading such as "password", in CSV or in a table of Markdown or of a database's shell."""
    at = 0
    patterns = [pattern for word, pattern in _HEADER_ENDS.items() if word in lower]
    for end in sorted({found.end() for pattern in patterns for found in pattern.finditer(lower)}):
        line = lower.rfind("\n", max(0, end - 302), end) + 1
        if end <= at or not (header := _HEADER.fullmatch(lower, line, end)):
            continue
        at = header.end()
        separator = max("|\t,;", key=header[0].count)
        names = header[0].split(separator)
        wanted = {n for n, name in enumerate(names) if len(name.split()) < 3 and kind_of(name) in ("password", "token")}
        while wanted and len(names) > 1 and (row := _ROW.match(text, at)):
            cells, start = row[1].split(separator), row.start(1)
            if len(cells) != len(names) and (not row[1] or row[1].strip("-+| \r")):
                break
            at = row.end()
            for number, cell in enumerate(cells):
                value = cell.strip(' "`\r')
                if number in wanted and not is_placeholder(value) and " " not in value and is_secret_like(value):
                    yield start + cell.index(value), start + cell.index(value) + len(value)
                start += len(cell) + 1
