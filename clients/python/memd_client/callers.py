"""Which agent is running a hook. Some run other agents' hooks beside their own, and only one of those may answer."""

import os

from memd_client.dialects import HOOKS


def caller_of(named: str, payload: dict[str, object]) -> str:
    """The agent that sent this payload to the hook of the agent `named`.

    A variable may be left by an agent further up the process tree, so the payload is asked first.
    """
    agents = [named, *(agent for agent, dialect in HOOKS.items() if named in dialect["borrowing"]["lenders"])]
    for sign, places in (("field", payload), ("variable", os.environ), ("common_field", payload)):
        for agent in agents:
            if (name := HOOKS[agent]["borrowing"][sign]) and name in places:
                return agent
    return named


def another_hook_answers(caller: str, named: str, *, from_plugin: bool) -> bool:
    """Whether the caller also runs a hook of memd's that comes before this one."""
    order = [caller, *HOOKS[caller]["borrowing"]["lenders"]]
    return any(_is_set_up(agent) for agent in order[: order.index(named) + from_plugin])


def path_of(place: dict[str, str]) -> str:
    return os.path.expanduser(os.path.join(os.environ.get(place["variable"]) or place["folder"], place["name"]))


def _is_set_up(agent: str) -> bool:
    if not os.path.isfile(path := path_of(HOOKS[agent]["file"])):
        return False
    with open(path, "rb") as file:
        settings = file.read(1 << 22)
    return any(f"memd-hook{quote} {agent}".encode() in settings for quote in ("", "'", '\\"'))
