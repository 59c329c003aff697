"""Records as an agent reads them, in each mode."""

from collections.abc import Mapping

from memd.core.history.gists import Focus, repeats_request
from memd.core.index_keys import further_names
from memd.core.model import ACTION, Extract, Message, Note, Record
from memd.core.prompt.budget import Form, Part
from memd.core.prompt.quoting import TEAM_NOTE, identifier, inline, listing_line, quoted, source_line, titled
from memd.core.prompt.session import Depth, Holding
from memd.core.text.chunking import PASSAGE_LENGTH, Span
from memd.core.text.excerpts import excerpt
from memd.engine.prompt.context import PromptContext, command_line
from memd.engine.prompt.turn_parts import changes_since, turn_forms
from memd.engine.recall.aggregation import Listed
from memd.engine.recall.ranking import Match
from memd.engine.serializers import project_name, source_of

KEEP_POINTERS, KEEP_EXTRAS, KEEP_RECORDS, KEEP_NOTICES = range(4)
_WHOLE_UP_TO, _EXCERPT, _LINE, _GLIMPSE = 900, PASSAGE_LENGTH, 320, 140  # characters
_MOST_NAMES = 4
_POINTED_AT = (25, 10, 3, 0)


def record_parts(context: PromptContext, matches: list[Match], terms: Mapping[str, float]) -> list[Part]:
    """A sure match gets its gist, and a likely one a line. `terms` are the prompt's."""
    parts = [
        Part("record", KEEP_RECORDS, _match_forms(context, match, terms, match is matches[0])) for match in matches
    ]
    if any(_leaves_out(match, part.forms[0]) for match, part in zip(matches, parts, strict=True)):
        parts.append(Part("how to read more", KEEP_POINTERS, [Form("More: the get tool, or `memd show ID`.")]))
    return parts


def _leaves_out(match: Match, form: Form) -> bool:
    """Whether a form shows part of a record without saying how to read the rest."""
    depths = {handed.id: handed.depth for handed in form.hands}
    return Depth.LINE in depths.values() or (match.turn is not None and Depth.SUMMARY in depths.values())


def _match_forms(context: PromptContext, match: Match, terms: Mapping[str, float], best: bool) -> list[Form]:
    record, remarks = match.record, [match.remark] if match.remark else []
    sure = context.is_sure(match.factors.relevance) and not match.replaced
    if match.factors.relevance < context.settings.relevance_threshold:
        remarks.append("a weak match")
    if context.state.holding(record) is Holding.CHANGED:
        remarks.append(Holding.CHANGED.value)
    if match.turn and isinstance(record, Message):
        if not match.remark and repeats_request(match.turn, terms):
            remarks.append("asked then too; check again")
        return turn_forms(context, match.turn, Focus(terms, record, match.span), sure=sure, best=best, remarks=remarks)
    if sure or len(record.text) <= _LINE:
        return record_forms(context, record, match.span, remarks)
    line = quoted(excerpt(record.text, _LINE, terms, match.span))
    return [Form(_entry(context, record, line, [*remarks, "excerpt"]), context.handing(record, Depth.LINE))]


def record_forms(
    context: PromptContext,
    record: Record,
    span: Span | None = None,
    remarks: list[str] | None = None,
    whole_up_to: int = _WHOLE_UP_TO,
) -> list[Form]:
    start, end = span or (0, len(record.text))
    remarks, forms = remarks or [], []
    if len(record.text) <= whole_up_to:
        forms.append(Form(_entry(context, record, quoted(record.text), remarks), context.handing(record, Depth.WHOLE)))
    for length in (_EXCERPT, _GLIMPSE):
        if len(record.text) > length:
            text = _entry(context, record, quoted(record.text[start:end], length), [*remarks, "excerpt"])
            if length == _EXCERPT:
                text += f"\nAll of it: the get tool, or {context.command('show', record.id)}."
            forms.append(Form(text, context.handing(record, Depth.SUMMARY, start)))
    return forms


def listing_part(listed: Listed) -> Part:
    names = [entity.name for entity, _ in listed.entities.values()]
    forms = (listing_line(listed.subject, len(listed.facts), shown) for shown in (names, []))
    return Part("the count", KEEP_NOTICES, [Form(f"{line} Other projects aren't counted.") for line in forms])


def offer_part(context: PromptContext, fitting: list[Match], full: bool) -> Part:
    hands = tuple(handed for match in fitting for handed in context.handing(match.record, Depth.NAMED))
    best = [match.record.id for match in fitting[: context.settings.max_results]]
    which = "the best" if len(best) < len(fitting) else "them" if len(best) > 1 else "it"
    opening = f"{_count(fitting, full)} The user wants to be asked before memory is used"
    long = f"{opening}, and can inspect {which} with {command_line('show', *best)}.\n"
    long += f"After a yes: the get tool, or {context.command('show', *best)}."
    return Part("the offer", KEEP_RECORDS, [Form(long, hands), Form(f"{opening}; see `memd why`.", hands)])


def pointer_parts(context: PromptContext, fitting: list[Match], full: bool) -> list[Part]:
    count = _count(fitting, full)
    opening = f"{count} To read one: the get tool, or {context.command('show', 'ID')}."
    parts = [Part("the count", KEEP_RECORDS, [Form(opening), Form(count)])]
    room = _POINTED_AT[0]
    for holding in (Holding.CHANGED, Holding.NEVER, Holding.SUMMARY, Holding.HELD):
        if group := [match.record for match in fitting if context.state.holding(match.record) is holding]:
            forms = [_group(context, holding, group, min(most, room)) for most in _POINTED_AT]
            parts.append(Part("list", KEEP_POINTERS if holding is Holding.NEVER else KEEP_EXTRAS, forms))
            room = max(0, room - len(group))
    return parts


def _label(context: PromptContext, record: Record) -> str:
    if isinstance(record, Extract) and record.kind in ("document", "team_note"):
        return source_line(source_of(record))
    if isinstance(record, Note):
        return titled(record.title)
    opener = context.viewer.find(record.turn) if isinstance(record, Message) else None
    subject = f"{titled(opener.text, 60)}, " if opener and not opener.archived else ""
    return f"{subject}{_source(context, record)}, {context.request.day(record.time)}"


def _count(fitting: list[Match], full: bool) -> str:
    if len(fitting) == 1 and not full:
        return "1 record matches this prompt."
    return f"{len(fitting)}{' or more' if full else ''} records match this prompt."


def _group(context: PromptContext, holding: Holding, group: list[Record], most: int) -> Form:
    lines = [f"{holding.value.capitalize()} ({len(group)}){':' if most else '.'}"]
    lines += [
        f"- {identifier(record.id)} {_label(context, record)}{_elsewhere(context, record)}" for record in group[:most]
    ]
    # All count as named, or the same prompt would bring the same list again.
    return Form("\n".join(lines), tuple(handed for record in group for handed in context.handing(record, Depth.NAMED)))


def _entry(context: PromptContext, record: Record, body: str, remarks: list[str]) -> str:
    facts = [
        identifier(record.id),
        context.request.day(record.time),
        _source(context, record) + _elsewhere(context, record),
        *remarks,
    ]
    if isinstance(record, Note):
        if record.low_trust:
            facts.append(f"unverified, from {record.origin}")
        if rivals := context.viewer.rivals(record.id):
            rival = f" by {identifier(rivals[-1])}" if rivals[-1] else ""
            facts.append(f"contested{rival}; the user can settle it")
    lines = [f"[{' · '.join(facts)}]", body]
    shown = source_of(record) if isinstance(record, Extract) else body
    if not isinstance(record, Message) and (names := further_names(record, shown)):
        lines.insert(1, f"named: {', '.join(map(titled, names[:_MOST_NAMES]))}")
    if isinstance(record, Extract) and record.kind in ("document", "team_note"):
        lines.insert(1, source_line(source_of(record)))
    since, cited = (record.updated or record.time, record.cites) if isinstance(record, Note) else (record.time, ())
    return "\n".join(filter(None, (*lines, changes_since(context, record, body, since, cited))))


def _source(context: PromptContext, record: Record) -> str:
    if isinstance(record, Extract) and record.kind == "fact":
        return f"{record.type} stated in {record.source}"
    if record.kind == "team_note":
        return TEAM_NOTE
    if not isinstance(record, Message):
        return record.kind if record.project else f"global {record.kind}"
    who = "an action" if record.role == ACTION else titled(record.name, 30) if record.name else inline(record.role, 20)
    return f"{who} in {inline(record.agent, 20) + ' ' if record.agent else ''}session {inline(record.session, 40)}"


def _elsewhere(context: PromptContext, record: Record) -> str:
    if context.viewer.at_home(record.project):
        return ""
    return f" from another project, {titled(project_name(context.request, record), 40)}"
