"""Chunking of long text into passages, so that its end is as findable as its start."""

PASSAGE_LENGTH = 700
_BREAKS = ("\n\n", "\n", ". ", "。", "; ", ", ", " ")

Span = tuple[int, int]


def passage_spans(text: str, length: int = PASSAGE_LENGTH) -> list[Span]:
    """Spans that cover `text` without gaps, each at most `length` long, cut at the best break near."""
    spans = []
    start = 0
    while (left := len(text) - start) > length:
        # Halve the last stretch, or a few stray words would make a passage of their own.
        reach = length if left > 1.3 * length else int(left * 0.7)
        end = _last_break(text, start + reach // 2, start + reach)
        spans.append((start, end))
        start = end
    return [*spans, (start, len(text))]


def _last_break(text: str, earliest: int, latest: int) -> int:
    for mark in _BREAKS:
        at = text.rfind(mark, earliest, latest)
        if at >= 0:
            return at + len(mark)
    return latest
