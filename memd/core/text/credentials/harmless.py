"""Exceptions: values that stand where a secret could, and are something else."""

import re

from memd.core.text.credentials.base import MARK
from memd.core.text.credentials.randomness import UUID, is_random
from memd.core.text.credentials.words import FOREIGN_PASSWORD, kind_of, words_of

_LONGEST = 200  # characters
_NAME_BEFORE = re.compile(r"""(?<![\w.-])([\w.-]++)[\\"'\]*]*+([ \t]*+(?:=>|:=|[=:])[ \t]*+)[\\]?(["'`]?)\Z""")
_BEFORE_A_USER = re.compile(r"""(?:://| -[a-zA-Z]{0,4}[uU] ?| --(?:proxy-)?user[ =])["']?(?:[\w.+-]*+[@%])?\Z""")
_NEVER_SECRET = re.compile(
    r"""
      (?:[~^]|[<>=]=?\ ?)?v?\d+(?:\.(?:\d+|[x*]))+(?:[-+]?[a-z]+[.\d]*)*+ | [~^]\d+ | workspace:.*  # a version
    | [\w/@-]+@(?:v\d+|v?\d+(?:\.\d+)+) | [a-z\d/@_-]+@\d\d?                       # a package with one
    | (?:[\d.]+:)?\d{2,5}:\d{2,5}(?:/\w+)?                                         # ports
    | \d{4}-\d\d-\d\d(?:[T\ ][\d:.+Z-]+)? | \d+(?:\.\d+)?(?:ms|[smhd]|px|r?em|%)   # a time or a size
    | (?:sha\d+|md5)[-:].* | id_(?:rsa|dsa|ecdsa|ed25519)[\w.-]* | pk_(?:live|test)_\w+
    | [\w./-]+\.(?:[jt]sx?|py|go|rs|rb|java|md|ya?ml|toml|env|pem|crt|pub|p12|jks|html|sql|sh)(?::\d+)*
    | (?:process\.env|import\.meta|os\.environ|self|this|req|var|local|data|settings|config|secrets)\.[\w.!?]+
    | 0x[0-9a-fA-F]{1,8}U?L{0,2} | \\x[0-9a-f]{2} | (?i:utf-?(?:8|16|32)|latin-?1)  # a constant or an encoding
    | \$[A-Za-z_]+\[ | \$[A-Za-z_:]+->\{?\w+\W* | [a-z]\w*(?:\?\.[A-Za-z]+)+       # part of a variable
    | (?:UQ|PK|FK|IDX|CHK|field|group)_[0-9a-f]{12,}                               # a generated name
    | \*{1,2}[a-z]+\*{1,2}                                                         # a word with emphasis
    | 0x[0-9a-fA-F]{40}                                                            # an Ethereum address
    | @(?:keychain|env):\w+                                                        # a reference, in Apple's tools
    | (?:required|nullable|sometimes)(?:\|[\w:,]+)+                                # rules of validation
    | (?:string|str|text)\??                                                       # a type in a schema
    | \$[A-Za-z_]+\d?(?:[.:/_][\w./]+)? | [:@][a-z_]+ | (?:ENC|vault)[(\[:].* | ![A-Za-z]+ | //[a-z]+[/.].*
    """,
    re.VERBOSE,
)
_STATE = re.compile(
    r"(?:in)?(?:valid|correct)|wrong|missing|expired|required|optional|weak|strong|(?:en|dis)abled|(?:not )?set|reset"
    r"|changed|updated|hashed|encrypted|masked|omitted|removed|erased|unknown|ok|failed|prompt|todo|tbd|n/a|blank|on|off"
    r"|bcrypt|scrypt|argon2(?:id?)?|varchar|char|number|integer|include|omit|same-origin|read|write|inherit|auto"
)
_TYPE = re.compile(
    r"&?(?:[A-Z]{1,3}[a-z]+\d?|V\d)*(?:Str|String|Bytes|Type|Field|Input|Hash|Schema|Props|Config|Provider|Store|Request|Response|Encoder|Hasher|Validator|Service|Error)"
)
_NAME = re.compile(r"_*+(?:[A-Za-z][a-z]++\d{0,2}+[-_./: ]?|[A-Z]{2,}+\d?[-_.]?|v\d)++")
_LAST_OF_A_NAME = re.compile(
    r"field|input|label|hash|name|id|ref|file|path|creds|credentials|env|var|column|form|page|reset|error|policy"
    r"|confirm|confirmation|required|changed|placeholder|manager|strength|tls"
)
_FIRST_OF_A_NAME = re.compile(
    r"re(?:set)?|new|current|confirm|forgot|change|old|hashed|encrypted|enter|show|hide|invalid|wrong|update|repeat"
    r"|auth|user|get|set|raw|plain|your"
)
_PATH = re.compile(r"(?:~|\.\.?|[A-Z]:)?(?:[/\\][\w. @+-]++){2,}/?|[a-z][\w.-]*(?:/[\w.-]++){2,}|\*\*[A-Z][a-z]+\W*")
_JOINED = re.compile(r"\+[a-z]{3,}+(?:[A-Z][a-z]{2,}+|[._][A-Za-z][a-z]++)*+[A-Z]{0,4}\d{0,3}[,+)]*")
_PLACEHOLDER_IN_URL = re.compile(r"://[^\s:/]*+:<[\w-]++>\Z")
_FINGERPRINT = re.compile(r"[0-9A-F]{16,40}")
_REFERENCE = re.compile(r"[&*](?:[a-z_]++(?:\.[a-z_]++)*+|[A-Z][a-z]++(?:<\w+>)?)")  # in Rust, Go or YAML
_COLOUR = re.compile(r"#[0-9a-fA-F]{6}(?:[0-9a-fA-F]{2})?")
_NAME_WITH_A_STANDARD = re.compile(
    r"\**(?:\w{1,12}_)?(?:PKCS|PK|X|SHA|AES|RSA)\d{1,3}(?:_?[A-Z][a-z]{2,}+)++(?:_[a-z]++)*+"
)
_OTHER_FLAG = re.compile(r"rint[0f]?|ath|erm|rune|thread|edantic|ipe|retty|lain|roject|ort|rofile")  # after `-p`
_WORDS = re.compile(
    r"(?:(?:[A-Za-z]\d\d?[a-z]|[A-Z]?[a-z]{2,}+|[A-Z]{1,5}(?![a-z])|[a-z](?=\d))(?:\d{1,3}+(?!\d))?[-_.:/<>]{0,2}+){2,}+"
)
_ABOUT_A_SECRET = {"password", "passwd", "passphrase", "pw", "pwd", "token", "secret"}


def is_harmless(text: str, start: int, end: int) -> bool:
    """Whether the value at this place is a version, a label, a type, a count or the name of something."""
    if text.startswith(MARK, start - 1) or text.startswith(MARK, start):
        return True
    if end - start > _LONGEST:
        return False
    value = text[start:end]
    if _NEVER_SECRET.fullmatch(value) or _STATE.fullmatch(value.lower()) or _TYPE.fullmatch(value):
        return True
    if _PATH.fullmatch(value) and not is_random(value):
        return True
    if _is_operand(text, start, end):
        return True
    if value.startswith("@") and _PLACEHOLDER_IN_URL.search(text, max(0, start - 80), start):  # so this is the host
        return True
    if text.endswith(("RSA key ", "DSA key "), 0, start) and _FINGERPRINT.fullmatch(value):
        return True
    if text.endswith(" -p", 0, start) and _OTHER_FLAG.fullmatch(value):
        return True
    if not (setting := _NAME_BEFORE.search(text[max(0, start - 80) : start])):
        return bool(_NAME_WITH_A_STANDARD.fullmatch(value))
    name, sign, quote = setting.groups()
    if sign == ":" and not name.isdigit() and _BEFORE_A_USER.search(setting.string, 0, setting.start()):
        return False  # the name is a user's, and says nothing of the value
    kind = "password" if name.lower() in FOREIGN_PASSWORD else kind_of(name)
    if kind == "other" or _is_label(value) or setting.string[: setting.start()].lower().endswith("public "):
        return True
    if sign == ": " and not quote and _REFERENCE.fullmatch(value):
        return True
    if name == "PASS" and sign.startswith(":") and value.lower().startswith("test"):
        return True
    if kind in ("token", "maybe") and (_COLOUR.fullmatch(value) or _is_made_of_words(value, name, kind)):
        return True
    if value.isdigit():
        return name.lower() in ("pass", "passes") or (kind != "password" and len(value) < 12)
    return bool(_NAME.fullmatch(value)) and _is_name(value, name, in_code=sign == " = " and not quote)


def _is_operand(text: str, start: int, end: int) -> bool:
    """Whether the value is a variable in an expression, as in `"KEY="+name` or `name2 ?? other`."""
    if text.startswith((" ?? ", " ? ", " === ", " !== "), end):
        return text[start:end].isidentifier() and not is_random(text[start:end])
    if text.startswith("$", start) and text.startswith("->", end - 1):
        return True
    is_outside_string = text.endswith(('="', "='"), 0, start) and not text.startswith(('"', "'"), end)
    return is_outside_string and bool(_JOINED.fullmatch(text, start, end))


def _is_made_of_words(value: str, name: str, kind: str) -> bool:
    """Whether what stands in a token's place is a type, a variable or the key of a row, which no machine issued."""
    if (
        kind == "maybe"
        and (name.islower() or name == "Key")
        and (UUID.search(value) or re.match(r"(?:[a-z]{3,}[-:]){2}", value))
    ):
        return True
    is_chosen = name.isupper() or re.search(r"\d\d$", value) or (kind == "token" and re.search(r"[a-z]\d+[a-z]", value))
    return not is_chosen and len(value) <= 60 and bool(_WORDS.fullmatch(value)) and not is_random(value)


def _is_label(value: str) -> bool:
    """Whether a value is a form's word for a password, alone or in a phrase."""
    lower = value.lower()
    return not any(map(str.isdigit, lower)) and any(word in lower for word in FOREIGN_PASSWORD)


def _is_name(value: str, name: str, *, in_code: bool) -> bool:
    words = words_of(value)
    if len(words) < 2:
        return False
    if set(words) <= set(words_of(name)) or _LAST_OF_A_NAME.fullmatch(words[-1]):
        return True
    if re.search(r"\d\d$", value):
        return False
    if in_code and "-" not in value and value[0].islower():
        return True
    return bool(_FIRST_OF_A_NAME.fullmatch(words[0])) and not _ABOUT_A_SECRET.isdisjoint(words)
