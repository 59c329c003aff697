"""How each real agent is run headless, with the mock model as the only host that it can reach."""

import json

_NO_TERMINAL = {"enableInteractiveShell": False}  # in one, Qwen Code can lose a quick command's output
COMMANDS = {
    "claude-code": ("claude", "--allowedTools", "mcp__memd", "Bash(echo:*)", "Bash(tidectl:*)", "-p"),
    # The hooks are this test's own, and nobody is here to approve them.
    "codex": ("codex", "exec", "--dangerously-bypass-hook-trust"),
    "gemini": (
        *("gemini", "-m", "gemini-2.5-flash"),
        *("--allowed-tools", "run_shell_command(echo),run_shell_command(tidectl)", "-p"),
    ),
    "copilot": ("copilot", "--allow-all-tools", "-p"),
    "grok": ("grok", "-m", "mock", "--yolo", "-p"),
    "omp": ("omp", "--model", "mock/m", "-p"),
    "pi": ("pi", "--model", "mock/m", "-p"),
    "opencode": ("opencode", "run"),
    "qwen": ("qwen", "--yolo", "-p"),
}


def environment(url):
    api = f"{url}/v1"
    switches = ["DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DISABLE_AUTOUPDATER", "PI_OFFLINE"]
    switches += ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"]
    switches += [
        f"OPENCODE_DISABLE_{part}" for part in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    ]
    return {
        **dict.fromkeys(switches, "1"),
        **dict.fromkeys(("ANTHROPIC_API_KEY", "GEMINI_API_KEY", "OPENAI_API_KEY", "MOCK_KEY"), "dummy"),
        **dict.fromkeys(("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "npm_config_registry"), url),
        **dict.fromkeys(("HTTPS_PROXY", "https_proxy", "PI_PROXY"), url),
        **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1"),
        **dict.fromkeys(("OPENAI_BASE_URL", "COPILOT_PROVIDER_BASE_URL"), api),
        **dict.fromkeys(("GROK_CLI_CHAT_PROXY_BASE_URL", "GROK_XAI_API_BASE_URL", "GROK_MODELS_BASE_URL"), api),
        **dict.fromkeys(("OPENAI_MODEL", "COPILOT_MODEL"), "mock"),
        **dict.fromkeys(("GEMINI_CLI_TRUST_WORKSPACE", "COPILOT_OFFLINE"), "true"),
        "COPILOT_AUTO_UPDATE": "false",
    }


def settings(url):
    """The files of each agent, by their path in the home folder."""
    api = f"{url}/v1"
    providers = {"mock": {"baseUrl": api, "api": "openai-completions", "apiKey": "dummy", "models": [{"id": "m"}]}}
    unused = [
        "ollama",
        "llama.cpp",
        "lm-studio",
        "litellm",
        "vllm",
        "amazon-bedrock",
        "bedrock-mantle",
        "google-vertex",
    ]
    compatible = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": api, "apiKey": "dummy"}}
    files = {
        ".claude/settings.json": {},
        ".codex/config.toml": 'model = "mock-model"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\n'
        "analytics = { enabled = false }\nfeatures = { plugins = false, apps = false, daemon_auto_start = false }\n"
        f'\n[model_providers.mock]\nname = "mock"\nbase_url = "{api}"\nenv_key = "MOCK_KEY"\nwire_api = "responses"\n',
        ".gemini/settings.json": _gemini_settings("gemini-api-key"),
        ".qwen/settings.json": _gemini_settings("openai") | {"tools": {"shell": _NO_TERMINAL}},
        ".copilot/config.json": {},
        ".grok/config.toml": "[cli]\nauto_update = false\n"
        "\n[features]\ntelemetry = false\nfeedback = false\nremote_fetch = false\n"
        f'\n[model.mock]\nmodel = "mock"\nbase_url = "{api}"\napi_key = "dummy"\n',
        ".pi/agent/models.json": {"providers": providers},
        ".omp/agent/models.yml": {"providers": providers},
        ".omp/agent/config.yml": {
            "startup": {"checkUpdate": False},
            "dev": {"autoqa": False},
            "disabledProviders": unused,
        },
        ".config/opencode/opencode.json": {"model": "mock/m", "provider": {"mock": compatible | {"models": {"m": {}}}}},
    }
    return {path: text if isinstance(text, str) else json.dumps(text, indent=2) for path, text in files.items()}


def _gemini_settings(login):
    return {
        "security": {"auth": {"selectedType": login}},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "general": {"enableAutoUpdate": False},
    }


def shell_call(agent, command):
    """The call with which the agent's model runs a command."""
    if agent == "codex":
        return "exec_command", {"cmd": command, "login": False}
    tools = {
        "claude-code": "Bash",
        "gemini": "run_shell_command",
        "qwen": "run_shell_command",
        "grok": "run_terminal_command",
    }
    described = {"description": "A step"} if agent in ("copilot", "grok", "opencode") else {}
    return tools.get(agent, "bash"), {"command": command, **described}


def recall_call(agent, query):
    """The call with which the agent's model reaches memd's recall tool."""
    if agent == "grok":
        return "use_tool", {"tool_name": "memd__recall", "tool_input": {"query": query}}
    if agent == "omp":
        return "write", {"path": "xd://mcp__memd_recall", "content": json.dumps({"query": query})}
    tools = {"gemini": "mcp_memd_recall", "copilot": "memd-recall", "opencode": "memd_recall"}
    return tools.get(agent, "mcp__memd__recall"), {"query": query}
