"""A turn in the shape that callers get, with each failure tied to its fix."""

from memd.api import turns as api
from memd.core.history.actions import target_of
from memd.core.history.failures import error_signature
from memd.core.history.turns import Turn, files_edited, fix_of
from memd.core.model import ACTION, Message
from memd.state.viewer import Viewer

_FIX_WITHIN = 200  # actions; a success that comes later says little about what led to it


def turn_view(viewer: Viewer, turn: Turn) -> api.Turn:
    named = {"request": turn.request, "reply": turn.reply, "plan": turn.plan}
    others = (message for message in turn.messages if message.role != ACTION and message not in named.values())
    return api.Turn(
        id=turn.id,
        **{name: message.text for name, message in named.items() if message},
        remarks=tuple(api.Remark(message.id, message.role, message.part, message.text) for message in others),
        files=tuple(turn.files),
        commands=tuple(_command(viewer, message) for message in turn.parts("command")),
        commits=tuple(api.Commit(target_of(commit), commit.detail) for commit in turn.parts("commit")),
        branch=turn.branch,
        interrupted=turn.interrupted,
        rewound=turn.messages[0].rewound,
    )


def _command(viewer: Viewer, command: Message) -> api.Command:
    view = api.Command(command.id, target_of(command), command.outcome)
    if command.outcome == "failed":
        view.error, view.signature = command.detail, error_signature(command.detail)
        if found := fix_of(command, viewer.actions_after(command, _FIX_WITHIN)):
            between, success = found
            passed = [target_of(one) for one in between if one.part == "command" and one.outcome == "passed"]
            view.fix = api.Fix(success.id, files_edited(between), passed)
    return view
