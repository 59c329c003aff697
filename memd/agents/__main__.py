"""The generator of `memd_client/dialects.py`. The hook can't import `memd`, so it gets the dialects as literals."""

from pprint import pformat

from memd.agents import AGENTS

_HEAD = '"""The agents\' hook and MCP dialects. Generated from `memd/agents/` by `make docs`; do not edit."""'
_TYPED = "dict[str, dict] = (  # type: ignore[type-arg]"  # `typing` is too slow to import


def dialects_module() -> str:
    dialects = {name: agent.hook._asdict() | agent.mcp._asdict() for name, agent in AGENTS.items()}
    return f"{_HEAD}\n\n# fmt: off\nDIALECTS: {_TYPED}\n{pformat(dialects, width=120, sort_dicts=False)}\n)\n"


if __name__ == "__main__":
    print(dialects_module(), end="")
