"""The words that announce a secret, and what a name in code says of its value."""

import re
from typing import Literal

# "password" holds what a person chose, "token" what a machine issued, and "maybe" either of these or something else.
Kind = Literal["password", "token", "maybe", "other", ""]

FOREIGN_PASSWORD = (
    *("passwort", "kennwort", "mot de passe", "contraseña", "contrasena", "senha", "palavra-passe", "wachtwoord"),
    *(
        "lösenord",
        "lösenordet",
        "passord",
        "passordet",
        "adgangskode",
        "salasana",
        "hasło",
        "haslo",
        "heslo",
        "jelszó",
        "parola",
        "şifre",
    ),
    *(
        "kata sandi",
        "mật khẩu",
        "пароль",
        "пароля",
        "κωδικός",
        "密码",
        "密碼",
        "口令",
        "パスワード",
        "비밀번호",
        "암호",
    ),
    *("पासवर्ड", "كلمة المرور", "סיסמה"),
)
FOREIGN_KEY = ("schlüssel", "clé", "clave", "chave", "chiave", "jeton", "sleutel", "klucz", "ключ", "токен", "секрет")
FOREIGN_KEY_UNSPACED = ("密钥", "秘钥", "金鑰", "令牌", "キー", "トークン", "토큰", "api 키")

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PASSWORD = re.compile(
    r".*(?:password|passwd|passphrase|passcode)s?|pass|pwd?|pswd?|psk|pin|pincode"
    r"|(?:ssh|require|store|key|db|root|admin|user|bind|smtp|ftp|mysql|pg)(?:pass|pwd?)|masterauth"
)
_TOKEN = re.compile(
    r".*(?:secret|token)|.*(?:api|access|secret|private|auth|app|master|account|preshared|licen[cs]e)keys?"
    r"|credentials?|creds?|auth|authorization|bearer|pat|jwt|pepper|hmac|totp|(?:php|j)sess(?:ion)?id"
)
_MAYBE = {"key", "keys", "secrets", "tokens", "salt", "cookie"}
_KIND_OF_KEY = re.compile(
    r"api|access|secret|private|priv|signing|encryption|master|account|auth|app|application|licen[cs]e|client|admin"
    r"|subscription|shared|service|role|consumer|session|write|deploy|unseal|recovery|product|activation|aes|hmac|jwt"
)
_NOT_SECRET = re.compile(
    r"public|pub|publishable|site|host|cache|primary|foreign|partition|sort|row|object|idempotency|dedupe?|routing"
    r"|page|next|continuation|cursor|cancel(?:lation)?|sync|max|min|num|total|existing|pull|gpg|issue|gpio|led"
)
_QUALIFIER = re.compile(
    r"prod|production|staging|dev|test|live|local|value|val|old|new|b|base|hex|raw|plain|text|str|string|data"
    r"|confirm|confirmation|default|backup|v"
)
_DESCRIPTION = re.compile(
    r"(?:file|path|dir|id|name|ref|url|uri|endpoint|hash|sha|digest|checksum|fingerprint|length|len|size|count|limit"
    r"|type|field|label|prefix|header|version|ttl|expiry|expire|at|arn|address|algorithm|policy|regex|pattern|user)s?"
)


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def kind_of(name: str) -> Kind:
    """What a value under this name is. "other" is for a name that only speaks of a secret, like `password_file`."""
    words = words_of(name)
    while len(words) > 1 and _QUALIFIER.fullmatch(words[-1]):
        words.pop()
    if not words:
        return ""
    last, before = words[-1], "".join(words[-2:-1])
    if not any(word in _MAYBE or _PASSWORD.fullmatch(word) or _TOKEN.fullmatch(word) for word in words):
        return ""
    if (_NOT_SECRET.fullmatch(before) and "pass" not in last) or words == ["public", "key", "token"]:
        return "other"
    if _PASSWORD.fullmatch(last):
        return "password"
    if _TOKEN.fullmatch(last) or (last in ("key", "keys") and _KIND_OF_KEY.fullmatch(before)):
        return "token"
    return "other" if _DESCRIPTION.fullmatch(last) else "maybe"
