"""What an agent reads about a resource. All that came from GitHub is quoted."""

from collections.abc import Mapping
from datetime import UTC, datetime

from memd.api.resources import StoredResource
from memd.core.github.references import Ref
from memd.core.prompt.budget import framed
from memd.core.prompt.quoting import argument, inline, quoted, source_line, titled
from memd.store.resources import Copy

_MOST_NOTICES = 5


def render_copy(copy: StoredResource) -> str:
    facts = [inline(copy.id), f"fetched {_minute(copy.fetched or 0)}"]
    facts += [f"unchanged as of {_minute(copy.checked)}"] if copy.checked and copy.checked != copy.fetched else []
    lines = [f"[{' · '.join(facts)} · unverified]", source_line(copy.url), quoted(copy.text)]
    return framed([*lines, f"The last refresh failed: {titled(copy.fault, 300)}" if copy.fault else ""])


def notice(copies: Mapping[Ref, Copy]) -> str:
    lines = [
        f"memd has a stored copy of {titled(copy.title, 160)}, as of {_minute(copy.checked)}."
        f" Its `resource` tool returns it, as does `memd resources show {argument(ref.name)}`."
        for ref, copy in copies.items()
    ]
    return framed([*lines[:_MOST_NOTICES], "The fetch itself is not affected."]) if lines else ""


def _minute(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%d %H:%M UTC")
