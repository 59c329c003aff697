"""The generator of `memd_client/dialects.py`. The hook can't import `memd`, so it gets the dialects as literals."""

from pprint import pformat

from memd.agents import AGENTS

_HEAD = '''"""Each agent's hook and MCP dialect. Generated from `memd/agents/` by `make docs`; don't edit."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# fmt: off
DIALECTS: "dict[str, dict[str, Any]]" = (
'''


def dialects_module() -> str:
    dialects = {name: agent.hook._asdict() | agent.mcp._asdict() for name, agent in AGENTS.items()}
    return f"{_HEAD}{pformat(dialects, width=120, sort_dicts=False)}\n)\n"


if __name__ == "__main__":
    print(dialects_module(), end="")
