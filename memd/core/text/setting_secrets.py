"""Redaction of settings and error messages, so that credentials never leave through HTTP."""

import re

_SECRET_KEY = re.compile("token|secret|password", re.IGNORECASE)
_LOGIN_IN_URL = re.compile(r"(?<=://)[^/]*@")


def shown_setting(key: str, value: object) -> object:
    if _SECRET_KEY.search(key):
        return "(set, and not shown)" if value else ""
    return _LOGIN_IN_URL.sub("", value) if isinstance(value, str) else value


def redacted_cause(cause: str) -> str:
    """An error's cause, unless it may hold a credential: the message for a bad setting quotes its value."""
    if _SECRET_KEY.search(cause) or _LOGIN_IN_URL.search(cause):
        return "the cause may quote a credential, so it isn't sent; `memd doctor` shows it"
    return cause
