"""The generator of `memd_client/dialects.py`. The hook can't import `memd`, so it gets the dialects as literals."""

from pprint import pformat

from memd.agents import AGENTS

_HEAD = '"""The agents\' hook and MCP dialects. Generated from `memd/agents/` by `make docs`; do not edit."""'
_TYPED = "dict[str, dict] = (  # type: ignore[type-arg]"  # `typing` is too slow to import


def dialects_module() -> str:
    tables = {
        "HOOKS": {name: _plain(agent.hook) for name, agent in AGENTS.items() if agent.hook},
        "MCP": {name: _plain(agent.mcp) for name, agent in AGENTS.items() if agent.mcp},
    }
    literals = (
        f"{name}: {_TYPED}\n{pformat(table, width=120, sort_dicts=False, compact=True)}\n)\n"
        for name, table in tables.items()
    )
    return f"{_HEAD}\n\n# fmt: off\n{''.join(literals)}"


def _plain(value: object) -> object:
    return {name: _plain(field) for name, field in value._asdict().items()} if hasattr(value, "_asdict") else value


if __name__ == "__main__":
    print(dialects_module(), end="")
