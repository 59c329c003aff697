"""The reader of `config.toml`. It gives the file's tables, or says what is wrong with it."""

import os
import re
import stat
import tomllib
from pathlib import Path
from typing import Any

from memd.core.errors import MemdError
from memd.core.text.decoding import decode_text

LARGEST = 256_000  # bytes
DEEPEST = 20

# The parser's memory grows with the square of a dotted key's length.
_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){100}""")
_TOO_DEEP = f"nested more than {DEEPEST} levels deep"
_SLIPS = (
    ("[“”‘’]", "it has curly quotes, and TOML takes only straight ones"),
    ("[\xa0\u200b\ufeff]", "it has an invisible character, such as a no-break space"),
    (r'"[^"]*\\', "write a text with backslashes in single quotes"),
    (r"=\s*(?:True|False|TRUE|FALSE)\b", "write true and false in lower case"),
    (r"=\s*\d+,\d", "write a number with a decimal point, and no commas"),
    (r"=\s*\[?\s*(?!true|false)[A-Za-z~/]", "a text needs quotes around it"),
    (r"^\s*[\w.-]+\s*:", "write `key = value`"),
)


def read_tables(file: Path) -> dict[str, Any]:
    """The file's tables, with keys in lower case and with underscores. Without a file there are none."""
    try:
        return dict(_with_plain_keys(_parsed(_text(file))))
    except FileNotFoundError:
        if not os.path.islink(file):
            return {}
        # The defaults would record what the lost settings exclude.
        cause = "a link to something that does not exist"
    except RecursionError:
        cause = _TOO_DEEP
    except OSError as error:
        cause = error.strerror or str(error)
    except ValueError as error:
        cause = str(error)
    raise MemdError("invalid_setting", f"{file}: {cause}")


def _text(file: Path) -> str:
    if not stat.S_ISREG(file.stat().st_mode) and not file.samefile(os.devnull):
        raise ValueError("not a regular file")
    with file.open("rb") as opened:
        data = opened.read(LARGEST + 1)
    if len(data) > LARGEST:
        raise ValueError(f"larger than {LARGEST:,} bytes")
    return decode_text(data)


def _parsed(text: str) -> dict[str, Any]:
    if _ENDLESS_KEY.search(text):
        raise ValueError(_TOO_DEEP)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"at line (\d+), column \d+\)$", str(error))
        line = text.split("\n")[int(at[1]) - 1][:1000] if at else ""  # not quoted, since it may hold a token
        advice = next((f"; {advice}" for slip, advice in _SLIPS if re.search(slip, line)), "")
        raise ValueError(f"{error}{advice}") from None


def _with_plain_keys(value: Any, depth: int = 0) -> Any:
    """Normalise the keys, merging `[Sources]` with the `[sources]` that `memd config set` may have added."""
    if depth > DEEPEST:
        raise ValueError(_TOO_DEEP)
    if isinstance(value, list):
        return [_with_plain_keys(item, depth + 1) for item in value]
    if not isinstance(value, dict):
        return value
    table: dict[str, Any] = {}
    for written, item in value.items():
        key, item = written.lower().replace("-", "_"), _with_plain_keys(item, depth + 1)
        table[key] = table[key] | item if isinstance(item, dict) and isinstance(table.get(key), dict) else item
    return table
