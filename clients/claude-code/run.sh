# Starts memd-mcp or memd-hook for the plugin. `first-hook` is the hook at a session's start.

# A desktop application's PATH lacks the folder that pipx and uv install to.
PATH="$PATH:$HOME/.local/bin"

if [ "$1" = memd-mcp ]; then
    exec memd-mcp --plugin
elif command -v memd-hook >/dev/null; then
    memd-hook claude-code --plugin 2>/dev/null
elif [ "$1" = first-hook ] && ! grep -qs memd-hook "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json"; then
    # Setup's own hook has a full path, and so works from an environment that isn't active.
    echo '{"systemMessage": "memd is not installed: run `pipx install .` in a clone of the repository that this plugin came from."}'
fi
exit 0
