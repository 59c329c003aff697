"""A method's result as text for a model. Stored text is quoted, as it is in a prompt's block."""

from collections.abc import Iterable
from datetime import tzinfo

import msgspec

from memd.api import agents, conversation, editing, history, history_text, records, resources, turn_text, turns
from memd.api.base import Result
from memd.core.history.gists import files_line
from memd.core.prompt.budget import framed
from memd.core.prompt.quoting import TEAM_NOTE, inline, listing_line, quoted, source_line, titled
from memd.core.text.formatting import counted, day
from memd.engine.github.render import render_copy

_MOST_LISTED = 60
_NO_MATCH = "Nothing matches these words. Try others, or the sessions tool for what was done in a period."
_FLAGS = {
    "partial": "excerpt",
    "outdated": "no longer current",
    "contested": "contested",
    "low_trust": "unverified",
    "archived": "archived",
    "rewound": "rewound",
}


def render(result: Result, zone: tzinfo) -> str:
    match result:
        case agents.Text():
            return result.text
        case records.Recalled():
            return _recalled(result, zone)
        case records.WholeRecord(turn=turns.Turn() as turn):
            return _turn(result, turn, zone)
        case records.WholeRecord():
            return _framed(zone, [result], "", _named("Linked", result.linked))
        case records.Remembered():
            return _remembered(result)
        case conversation.Rules():
            return _framed(zone, result.rules, "No rule holds here.")
        case conversation.Persona():
            colleagues = f"Colleagues: {', '.join(map(titled, result.colleagues))}." if result.colleagues else ""
            return _framed(
                zone, filter(None, (result.who, result.voice, *result.traits)), "No traits are known.", colleagues
            )
        case conversation.Topic():
            titles = f"Topics: {', '.join(map(titled, result.titles)) or 'none'}."
            return _framed(zone, [result.topic], "", _named("Its notes", result.notes)) if result.topic else titles
        case editing.Contests():
            replaced = f"Replaced: {', '.join(map(inline, result.superseded))}." if result.superseded else ""
            return _framed(zone, result.contested, "No note is contested.", replaced)
        case resources.StoredResource():
            return render_copy(result)
        case history.SessionList():
            return _sessions(result, zone)
        case history.Blamed():
            return _blamed(result, zone)
    return msgspec.json.encode(result).decode()


def _sessions(found: history.SessionList, zone: tzinfo) -> str:
    if not found.sessions:
        return history_text.no_sessions(found, zone)
    lines = []
    for past in found.sessions:
        facts = " · ".join(inline(fact, 200) for fact in history_text.session_facts(past, zone))
        lines.append(f"Session {facts} · {titled(past.title)}")
        for turn in past.turns:
            said = " → ".join(filter(None, (turn.request, turn.outcome)))
            lines += [f"[{history_text.turn_heading(turn, zone)}]", quoted(f"{said}\n{files_line(turn.files, '')}")]
        if past.todos:
            lines.append(quoted(f"Still to do: {'; '.join(past.todos)}", 600))
        if past.more_turns:
            lines.append(f"Not shown: {counted(past.more_turns, 'turn')}.")
    if rest := found.total - len(found.sessions):
        lines.append(f"Not shown: {counted(rest, 'earlier session')}; `until` reaches them.")
    return framed(lines)


def _blamed(found: history.Blamed, zone: tzinfo) -> str:
    lines = [f"Turns that changed {titled(found.path, 200)}, newest first:" * bool(found.changes), quoted(found.notice)]
    for change in found.changes:
        lines += [f"[{history_text.turn_heading(change, zone)}]", *map(quoted, history_text.change_lines(change))]
    if rest := found.total - len(found.changes):
        lines.append(f"Not shown: {counted(rest, 'earlier turn')}.")
    return framed(lines)


def _turn(message: records.Record, turn: turns.Turn, zone: tzinfo) -> str:
    sections = list(turn_text.sections(turn))
    is_among_them = any(text == message.text for _, text in sections)
    first = f"[{' · '.join(_facts(message, zone))}]" if is_among_them else _entry(message, zone)
    parts = (f"{heading}:\n{quoted(text)}" for heading, text in sections)
    return framed([first, f"{inline(turn_text.summary(turn), 200)}.", *parts])


def _recalled(result: records.Recalled, zone: tzinfo) -> str:
    remarks = (result.notice, _named("Linked", result.linked))
    if (listing := result.listing) is None:
        return _framed(zone, result.hits, _NO_MATCH, *remarks)
    facts = listing.facts[:_MOST_LISTED]
    listed = {*(fact.id for fact in facts), *(fact.source for fact in facts)}
    count = listing_line(listing.subject, listing.total, [entity.name for entity in listing.entities])
    count += f" The newest {len(facts)} are above." if len(facts) < listing.total else ""
    return _framed(zone, [*facts, *(hit for hit in result.hits if hit.id not in listed)], "", count, *remarks)


def _framed(zone: tzinfo, found: Iterable[records.Record], if_none: str, *remarks: str) -> str:
    entries = [_entry(record, zone) for record in found]
    return framed([*entries, *remarks]) if entries else "\n".join(filter(None, [if_none, *remarks]))


def _entry(record: records.Record, zone: tzinfo) -> str:
    source = f"{source_line(record.source)}\n" if record.kind in ("document", "resource", "team_note") else ""
    return f"[{' · '.join(_facts(record, zone))}]\n{source}{quoted(record.text)}"


def _facts(record: records.Record, zone: tzinfo) -> list[str]:
    facts = [inline(record.id), day(record.time, zone)]
    if record.kind == "fact":
        facts.append(f"{record.type} stated in {inline(record.source)}")
    elif record.kind == "team_note":
        facts.append(TEAM_NOTE)
    elif record.kind == "message":
        facts.append(
            f"{titled(record.name) if record.name else inline(record.role)} in session {inline(record.session)}"
        )
    else:
        facts.append(
            record.kind
            if record.kind == "note" or record.source
            else f"{record.kind} {titled(record.about or record.title)}"
        )
    facts.append(f"project {titled(record.project)}" if record.project else "global")
    if isinstance(record, records.Hit):
        facts.append(f"relevance {record.relevance:.2f}")
    return facts + [label for flag, label in _FLAGS.items() if getattr(record, flag)]


def _named(heading: str, found: Iterable[records.Record]) -> str:
    names = ", ".join(f"{inline(record.id)} {titled(record.title)}" for record in found)
    return f"{heading}: {names}." if names else ""


def _remembered(result: records.Remembered) -> str:
    lines = [
        f"{'Known already as' if result.confirmed else 'Remembered as'} {inline(result.id)}.",
        "Credentials or private passages were left out." if result.redacted else "",
        f"It replaces {', '.join(map(inline, result.superseded))}." if result.superseded else "",
        _named("Related", result.related),
        _named("It may contradict", result.contradicts),
        "Both are now contested; `resolve` saves the user's answer on which is right." if result.contradicts else "",
    ]
    return "\n".join(filter(None, lines))
