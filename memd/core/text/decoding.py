"""Conversion between a file's bytes and text, in the encodings that editors save."""

import codecs
from contextlib import suppress

from memd.core.errors import MemdError

_LIKE_TERMINAL_OUTPUT = ("iso2022_jp_2", "iso2022_jp_2004", "iso2022_jp_ext")  # these are ASCII with escapes


def decode_text(data: bytes) -> str:
    """Text with `\\n` line ends. A byte that the detected encoding lacks becomes U+FFFD."""
    return _with_line_feeds(data.decode(_encoding_of(data), errors="replace"))


def encode_like(original: bytes, text: str, name: str) -> bytes:
    """Encode the edited `text` of the file `name` with the encoding, mark and line ends of its `original` bytes.

    Detection can err, so this refuses unless the original survives a round trip and the result reads back as `text`.
    """
    encoding, mark = _encoding_of(original), ""
    if original.startswith(codecs.BOM_UTF16_BE):  # Python's "utf-16" writes the machine's byte order
        encoding, mark = "utf-16-be", "\ufeff"
    with suppress(UnicodeError):
        before, text = original.decode(encoding), _with_line_feeds(text)
        line_end = "\r\n" if "\r\n" in before else "\n"
        data = (mark + text.replace("\n", line_end)).encode(encoding)
        if before.encode(encoding) == original and decode_text(data) == text:
            return data
    cause = f"it was read as {encoding}, and writing it back could garble some characters"
    raise MemdError("conflict", f"{name} was left alone: {cause}; save it as UTF-8")


def encoding_fault(data: bytes) -> str:
    """What to tell the user if these bytes are not UTF-8, as JSON must be."""
    return "" if data == data.decode(errors="ignore").encode() else "its encoding was guessed; save it as UTF-8"


def _encoding_of(data: bytes) -> str:
    import chardet  # here, since most commands decode nothing

    found = chardet.detect(
        data,
        max_bytes=len(data) or 1,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=_LIKE_TERMINAL_OUTPUT,
        compat_names=False,
    )["encoding"]
    return "utf-8" if found is None or found == "ascii" else found


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
