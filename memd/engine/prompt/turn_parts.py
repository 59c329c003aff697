"""An earlier turn as an agent reads it: its gist, or a single line."""

from collections.abc import Sequence
from functools import cache, partial

from memd.core.history import gists
from memd.core.history.gists import Focus, Said
from memd.core.history.turns import Turn
from memd.core.model import Record
from memd.core.prompt.budget import Form
from memd.core.prompt.quoting import identifier, inline, quoted
from memd.core.prompt.session import Depth, Handed
from memd.core.text.formatting import shorten
from memd.engine.prompt.context import PromptContext
from memd.engine.serializers import printable
from memd.sources.cited_files import stale_files

_BEST_GIST, _GIST, _LINE = 700, 400, 260  # characters
_FOR_GIT = 0.03  # seconds


def turn_forms(
    context: PromptContext, turn: Turn, focus: Focus, *, sure: bool, best: bool, remarks: Sequence[str]
) -> list[Form]:
    """The forms of a turn, from long to short. Only a sure match has its gist among them, the best the longest."""
    record = focus.message or turn.messages[0]
    heading = f"[{' · '.join([identifier(record.id), context.request.day(record.time), *remarks])}]"
    full, forms, matched = (
        gists.gist(turn, _BEST_GIST if best else _GIST, focus),
        [],
        context.handing(record, Depth.LINE),
    )
    if sure:
        body = quoted("\n".join([*(said.labelled for said in full), files_line(context, turn.files)]))
        forms.append(_form(context, heading, body, turn, matched + gist_hands(context, turn, full)))
    brief = gists.line(turn, _LINE, focus)
    hands = gist_hands(context, turn, full) if brief == full else line_hands(context, turn, brief)
    return [*forms, _form(context, heading, quoted(one_line(brief)), turn, matched + hands)]


def one_line(said: Sequence[Said]) -> str:
    return " → ".join(one.labelled if one.message.name else one.text for one in said)


def files_line(context: PromptContext, paths: Sequence[str]) -> str:
    return gists.files_line(paths, printable(context.viewer.here.root) if context.viewer.here else "")


def to_do_line(context: PromptContext, session: str, limit: int) -> str:
    to_do = "; ".join(context.viewer.session_details(session).todos.values())
    return f"Still to do: {shorten(to_do, limit)}" if to_do else ""


def gist_hands(context: PromptContext, turn: Turn, said: Sequence[Said]) -> tuple[Handed, ...]:
    """What a gist delivers. A turn's first message stands for the turn."""
    depths = {turn.messages[0].id: (turn.messages[0], Depth.SUMMARY)}
    depths |= {one.message.id: (one.message, Depth.WHOLE if one.whole else Depth.SUMMARY) for one in said}
    return tuple(context.request.handed(message, depth) for message, depth in depths.values() if message.id)


def line_hands(context: PromptContext, turn: Turn, said: Sequence[Said]) -> tuple[Handed, ...]:
    return tuple(handed._replace(depth=Depth.LINE) for handed in gist_hands(context, turn, said))


def changes_since(context: PromptContext, record: Record, text: str, since: float, cited: Sequence[str] = ()) -> str:
    """A line on the files that `text` names and that have changed or gone, if there are any."""
    here = context.viewer.here
    if here is None or not context.viewer.is_here(record.project):
        return ""
    git = cache(partial(context.request.app.working_trees.of, here.root, context.now, _FOR_GIT))
    stale = stale_files(text, here.root, since, cited, git)
    return f"Since then: {', '.join(f'{inline(path)} {fate}' for path, fate in stale.items())}." if stale else ""


def _form(context: PromptContext, heading: str, body: str, turn: Turn, hands: tuple[Handed, ...]) -> Form:
    record, ended = turn.messages[0], turn.messages[-1].time
    inside = f"{context.viewer.here.root if context.viewer.here else ''}/"
    edited = [path.removeprefix(inside) for path in turn.files]
    return Form("\n".join(filter(None, (heading, body, changes_since(context, record, body, ended, edited)))), hands)
