"""Each agent's hook and MCP dialect. Generated from `memd/agents/` by `make docs`; don't edit."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# fmt: off
DIALECTS: "dict[str, dict[str, Any]]" = (
{'claude-code': {'events': {'SessionStart': 'session_start',
                            'SessionEnd': 'session_end',
                            'UserPromptSubmit': 'auto_recall',
                            'Stop': 'turn_end',
                            'PostCompact': 'session_compact'},
                 'fetch_event': 'PreToolUse',
                 'fetch_tools': 'Bash|WebFetch',
                 'limits': {'max_chars': 10000},
                 'reply': 'last_assistant_message',
                 'context_tag': '',
                 'client_name': 'claude',
                 'project_variable': 'CLAUDE_PROJECT_DIR',
                 'session_field': '',
                 'session_variable': 'CLAUDE_CODE_SESSION_ID'},
 'codex': {'events': {'SessionStart': 'session_start',
                      'SessionEnd': 'session_end',
                      'UserPromptSubmit': 'auto_recall',
                      'Stop': 'turn_end',
                      'PostCompact': 'session_compact'},
           'fetch_event': 'PreToolUse',
           'fetch_tools': 'Bash',
           'limits': {'max_bytes': 10000},
           'reply': 'last_assistant_message',
           'context_tag': '',
           'client_name': 'codex',
           'project_variable': '',
           'session_field': 'sessionId',
           'session_variable': ''},
 'gemini': {'events': {'SessionStart': 'session_start',
                       'SessionEnd': 'session_end',
                       'BeforeAgent': 'auto_recall',
                       'AfterAgent': 'turn_end'},
            'fetch_event': 'AfterTool',
            'fetch_tools': 'run_shell_command|web_fetch',
            'limits': {},
            'reply': 'prompt_response',
            'context_tag': 'hook_context',
            'client_name': 'gemini',
            'project_variable': '',
            'session_field': '',
            'session_variable': ''}}
)
