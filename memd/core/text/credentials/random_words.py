"""Random words that nothing assigns: those near a word for a secret, and long ones that stand alone."""

import re
from collections.abc import Iterator

from memd.core.text.credentials.base import MARK, Span, is_placeholder
from memd.core.text.credentials.randomness import HEX, UUID, is_random
from memd.core.text.credentials.stretches import Stretches
from memd.core.text.credentials.words import FOREIGN_KEY, FOREIGN_KEY_UNSPACED, FOREIGN_PASSWORD

_BEFORE, _AFTER = 90, 50  # characters in which a clue counts
_STRETCHES = Stretches("_+/!@#$%^&*~.-", 10)
_DIGIT, _PADDING = re.compile(r"\d"), re.compile("=?=(?![\\w=])")
_CLUE = re.compile(
    r"passw(?:or)?d|passphrase|secret|token(?!s|iz)|credential|(?:api|access|private|licen[cs]e)[-_ ]?key|bearer"
    r"|(?<![a-z])(?:key|pwd?|creds|auth|authenticate|log ?in|sign in)(?![a-z])|"
    + "|".join((*FOREIGN_PASSWORD, *FOREIGN_KEY, *FOREIGN_KEY_UNSPACED))
)
_STRONG_CLUE = re.compile(
    r"(?:api[-_ ]?|secret |access )key|secret|token|" + "|".join(FOREIGN_KEY + FOREIGN_KEY_UNSPACED)
)
# Most UUIDs are ids, so one counts only right after such words.
_NAMES_A_KEY = re.compile(r"""api ?(?:key|token|キー|키|密钥)(?: is| was|[は是는])?[:：\s"'`]{1,4}\Z""")
_IDENTIFIER = re.compile(
    r"(?<![a-z])(?:ids?|uuid|sid|sha\d*|md5|hash|digest|checksum|commit|fingerprint|etag|nonce|integrity|revision"
    r"|request|trace|session|build|job|run|pod|container|branch|version|file|address|public|ssh-\w+|cache|cursor"
    r"|page|idempotency|base64|video|document|folder|transaction|order|ticket|slug|name|user(?:name)?)(?![a-z])"
)
_CASE_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NAMED_THING = re.compile(r"[a-z]{2,12}[-_].*|.*[a-z]{3}[/.][a-z]{2}.*|[/.@#~$-].*|.*\.\w{1,4}")  # an id, path or host
_ALONE = re.compile(r"(?!Qm|[13][a-km-zA-HJ-NP-Z1-9]{33}$)[A-Za-z0-9]{32,48}|[A-Za-z0-9+/]{40}")


def find(text: str, lower: str) -> Iterator[Span]:
    for start, end in _STRETCHES(text):
        if not _DIGIT.search(text, start, end):
            continue
        value = text[start : padding.end() if (padding := _PADDING.match(text, end)) else end].rstrip(".")
        end = start + len(value)
        if UUID.fullmatch(value) and _NAMES_A_KEY.search(lower, max(0, start - 30), start):
            yield start, end
        if _NAMED_THING.fullmatch(value[:200]) or UUID.search(value) or not is_random(value) or is_placeholder(value):
            continue
        # A clue is used up by the first mark after it; otherwise each pass would reach further.
        before = text[max(0, start - _BEFORE) : start].rpartition(MARK)[2]
        if text[start - 1 : start] == "\\" or "://" in before.rpartition(" ")[2] or before.endswith("base64,"):
            continue
        lead = _CASE_BREAK.sub(" ", before).lower().rstrip().rpartition("\n")[2]
        if _is_announced(value, lead, lower[end : end + _AFTER].partition("\n")[0].partition(MARK)[0]) or (
            _stands_alone(value, lead) and not (before[-1:] + text[end : end + 1]).strip(" \t\r\n.,`")
        ):
            yield start, end


def _is_announced(value: str, lead: str, rest: str) -> bool:
    is_hex = bool(HEX.fullmatch(value))
    if is_hex and (len(value) < 32 or len(value) == 40):
        return False
    if not is_hex and len(value) < 20 and (value.islower() or value.isupper()):
        return False
    if clues := list((_STRONG_CLUE if is_hex else _CLUE).finditer(lead)):
        last_word = lead[: clues[-1].start()].rstrip(" _-").rpartition(" ")[2]
        return not _IDENTIFIER.search(f"{last_word} {lead[clues[-1].end() :][-24:]}")
    return (
        not is_hex and bool(_CLUE.search(rest)) and not _IDENTIFIER.search(lead[-24:]) and lead[-1:] not in (":", "=")
    )


def _stands_alone(value: str, lead: str) -> bool:
    is_mixed = not (value.islower() or value.isupper() or HEX.fullmatch(value))
    is_data = len(lead) > 40 and " " not in lead  # the last line of a block of Base64
    return is_mixed and not is_data and bool(_ALONE.fullmatch(value)) and not _IDENTIFIER.search(lead[-40:])
