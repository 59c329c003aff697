"""The commands' output. Stored text reaches the terminal as text, never as escape sequences."""

import json
import re
import textwrap
from collections.abc import Callable, Iterable
from typing import Any

import click

from memd.core.text.formatting import day, minute
from memd_client import Client

Answer = dict[str, Any]
# C0 and C1 controls, and the bidirectional ones that reorder a line.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FLAGS = {
    "pinned": "pinned",
    "archived": "archived",
    "low_trust": "low trust",
    "partial": "excerpt",
    "rewound": "rewound",
}


def call(method: str, show: Callable[[Answer], None], **params: object) -> Answer:
    """Ask the daemon, and print its answer with `show`, or as JSON."""
    with Client() as client:
        answer: Answer = client.call(method, **params)
    present(answer, show)
    return answer


def present(answer: Answer, show: Callable[[Answer], None]) -> None:
    if click.get_current_context().meta.get("as_json"):
        click.echo(_CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(answer, ensure_ascii=False)))
    else:
        show(answer)


def say(text: str = "", *, indent: int = 0, err: bool = False, **style: Any) -> None:
    click.secho(textwrap.indent(_CONTROL.sub("\ufffd", text.replace("\r\n", "\n")), " " * indent), err=err, **style)


def warn(text: str) -> None:
    say(text, err=True, fg="yellow")


def table(rows: Iterable[tuple[str, object]]) -> None:
    shown = [(name, value) for name, value in rows if value not in (None, "")]
    width = max(len(name) for name, _ in shown)
    for name, value in shown:
        say(f"{name:{width}}  {value}")


def problems(found: Iterable[Answer]) -> None:
    for problem in found:
        warn(f"{problem['path']}: {problem['cause']}")


def moment(time: float) -> str:
    return minute(time)


def source(record: Answer, **style: Any) -> None:
    if record["kind"] in ("document", "resource", "team_note"):
        say(f"source: {record['source']}", **style)


def heading(record: Answer) -> str:
    """One line that says what a record is and where it comes from."""
    if record["kind"] == "message":
        what = f"{record.get('name') or record['role']} in session {record['session']}"
    elif record["kind"] == "fact":
        what = f"{record['type']} stated in {record['source']}"
    else:
        what = record["kind"].replace("_", " ")
    facts = [record["id"], day(record["time"]), what, record.get("project")]
    facts += [label for flag, label in _FLAGS.items() if record.get(flag)]
    if record.get("contested"):
        facts.append(" by ".join(filter(None, ("contested", ", ".join(record.get("contested_by", ()))))))
    if record.get("outdated"):
        facts.append(f"replaced by {record['superseded_by']}" if "superseded_by" in record else "no longer valid")
    return " · ".join(filter(None, facts))
