"""Small pieces of text for people and agents to read."""

from datetime import datetime, tzinfo

from memd.core.text.terms import fold


def shorten(text: str, limit: int) -> str:
    """`text` on one line, at most `limit` long, cut between words where it can be."""
    line = " ".join(text[: 8 * limit].split())
    if len(line) <= limit and len(text) <= 8 * limit:
        return line
    cut = line[: limit - 1]
    space = cut.rfind(" ")
    return (cut[:space] if space > limit * 0.6 else cut) + "…"


def title_of(text: str, limit: int = 80) -> str:
    first = next((line for line in text.splitlines() if line.strip("#- \t")), "")
    return shorten(first.strip().lstrip("#"), limit)


def day(time: float, zone: tzinfo | None = None) -> str:
    """The date of `time` in a zone; left out, this process's own."""
    return datetime.fromtimestamp(time, zone).strftime("%Y-%m-%d")


def minute(time: float, zone: tzinfo | None = None) -> str:
    return datetime.fromtimestamp(time, zone).strftime("%Y-%m-%d %H:%M")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def name_key(name: str) -> str:
    """Equal for names that differ only in case, accents or spacing."""
    return " ".join(fold(name).casefold().split())
