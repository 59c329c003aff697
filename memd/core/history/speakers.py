"""Who wrote a prompt. Agents send notifications, other agents' messages and editor state down the person's channel."""

import re

_AGENT_TAGS = r"(?:teammate|agent|cross-session|inter-agent)[-_]message"
_SYSTEM_TAGS = (
    r"[\w-]+[-_]notification|local-command-\w+|bash-std(?:out|err)|user-prompt-submit-hook"
    r"|turn_aborted|user_(?:shell_command|action)|heartbeat|skill|scheduled-task"
)
_FROM_AGENT = re.compile(rf"\s*(?:[^\n<]{{0,80}} sent a message[^\n<]{{0,40}}\s*)?<({_AGENT_TAGS})[ >]")
_FROM_SYSTEM = re.compile(rf"\s*<({_SYSTEM_TAGS})[ >]")
_CONTEXT = re.compile(r"\s*<([\w-]+[-_](?:context|instructions))[ >]")
_CONTEXT_END = re.compile(r"[-_](?:context|instructions)>\Z")
_BOILERPLATE = re.compile(
    r"\s*(?:Caveat: The messages below were|Base directory for this skill:|# AGENTS\.md instr"
    r"|Here is (?:a summary of changes in )?the user's editor context|This is the Gemini CLI\. We are setting up)"
)
_AGENT_MARKUP = re.compile(rf"</?{_AGENT_TAGS}(?: [^>]*)?>")
_EDITOR_STATE = re.compile(r"\s*<(ide_\w+|environment_context|user_instructions)>.*?</\1>", re.DOTALL)
_EDITOR_HEADING = re.compile(r"\s*# (?:Context from my IDE setup|Files mentioned by the user|Selected text):?\s*\n")
_REQUEST_HEADING = re.compile(r"^## My request(?: for \w+)?:", re.MULTILINE)


def from_another_agent(prompt: str) -> str | None:
    """The other agent's words without their markup, if the prompt is another agent's."""
    return _AGENT_MARKUP.sub("", prompt).strip() if _is_element(_FROM_AGENT, prompt) else None


def is_automatic(prompt: str) -> bool:
    """Whether the agent's own program wrote the prompt: a notification, a command's output, an expanded skill."""
    if _is_element(_CONTEXT, prompt):  # people mark up their own prompts so too, and then go on to ask something
        return bool(_CONTEXT_END.search(prompt.rstrip()[-20:]))
    return bool(_BOILERPLATE.match(prompt)) or _is_element(_FROM_SYSTEM, prompt)


def without_editor_state(prompt: str) -> str:
    """The prompt without the open files and the selection that an editor puts in front of it."""
    at = 0
    while state := _EDITOR_STATE.match(prompt, at):
        at = state.end()
    if _EDITOR_HEADING.match(prompt, at) and (headings := list(_REQUEST_HEADING.finditer(prompt, at))):
        at = headings[-1].end()
    return prompt[at:]


def _is_element(opening: re.Pattern[str], prompt: str) -> bool:
    """Whether the prompt opens with a whole element. A tag alone is someone writing about it."""
    return (found := opening.match(prompt)) is not None and f"</{found[1]}>" in prompt
