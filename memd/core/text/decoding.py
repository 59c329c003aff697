"""Bytes to text, in the encodings that editors save."""

import codecs
import re

WESTERN_FALLBACK = "memd-windows-1252"  # an error handler for `bytes.decode`
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Western text has an accented letter here and there; other scripts' legacy encodings are runs of such bytes.
_FOREIGN_RUN = re.compile(r"(?:[\udc80-\udcff][^\udc80-\udcff\s]?){5}")


def wide_encoding(head: bytes) -> str | None:
    """The UTF-16 or UTF-32 form that a file starting with `head` is in, if any."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    if len(head) >= 4 and head[1] == head[3] == 0 and head[0] and head[2]:
        return "utf-16-le"
    if len(head) >= 4 and head[0] == head[2] == 0 and head[1] and head[3]:
        return "utf-16-be"
    return None


def decode_text(data: bytes) -> str:
    """Text with `\\n` line ends. Bytes that aren't UTF-8 are read as Windows-1252."""
    if wide := wide_encoding(data):
        text = data.decode(wide, errors="replace")
    else:
        text = data.decode("utf-8-sig", errors=WESTERN_FALLBACK)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def encoding_fault(data: bytes) -> str:
    """Says so if `decode_text` is likely to garble these bytes."""
    if data.isascii() or wide_encoding(data) or not _FOREIGN_RUN.search(data.decode(errors="surrogateescape")):
        return ""
    return "it is neither UTF-8, UTF-16 nor Windows-1252, so some letters can't be read; save it as UTF-8"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", errors="replace"), error.end


codecs.register_error(WESTERN_FALLBACK, _as_windows_1252)
