"""A turn as headed sections, which the tools and the command line each print in their own way."""

from collections.abc import Iterator

from memd.api.turns import Command, Turn

_HEADINGS = {
    "follow-up": "The user added",
    "question": "The agent asked",
    "answer": "The user answered",
    "refusal": "The user refused, saying",
    "reply": "An earlier reply",
    "plan": "An earlier plan",
}
_MOST_PASSED = 25  # commands


def sections(turn: Turn) -> Iterator[tuple[str, str]]:
    """Each part's heading and text. Narration is left out, and so are most commands that simply passed."""
    passed = [command.id for command in turn.commands if command.outcome in ("passed", "")]
    left_out = set(passed[:-_MOST_PASSED])
    found = [
        ("Request", turn.request),
        *((_HEADINGS[remark.part], remark.text) for remark in turn.remarks if remark.part in _HEADINGS),
        ("Approved plan", turn.plan),
        ("Files edited", "\n".join(turn.files)),
        (
            f"Commands, without {len(left_out)} earlier ones that didn't fail" if left_out else "Commands",
            "\n".join(_command(command) for command in turn.commands if command.id not in left_out),
        ),
        ("Commits", "\n".join(f"{commit.hash} {commit.message}".strip() for commit in turn.commits)),
        ("Final reply", turn.reply),
    ]
    return ((heading, text) for heading, text in found if text)


def summary(turn: Turn) -> str:
    states = [f"on {turn.branch}" * bool(turn.branch), "interrupted" * turn.interrupted, "rewound" * turn.rewound]
    return ", ".join(filter(None, [f"Turn {turn.id}", *states]))


def _command(command: Command) -> str:
    lines = [f"{command.outcome or 'ran'}: {' '.join(command.command.split())}", *command.error.splitlines()]
    if fix := command.fix:
        done = [f"editing {', '.join(fix.files)}" * bool(fix.files), "; ".join(fix.commands[-3:])]
        after = " and ".join(filter(None, done))
        lines.append(f"It passed later, after {after}." if after else "It passed later.")
    return "\n  ".join(lines)
