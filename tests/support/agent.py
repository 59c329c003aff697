"""One session of an agent, as the real hook reports it."""

import re
import shlex

OPENING, CLOSING = "<memd-memory>", "</memd-memory>"


def checkout(home, name):
    """A project's folder."""
    home.write(f"{name}/.git/config", f'[remote "origin"]\n\turl = https://example.com/acme/{name}.git\n')
    home.write(f"{name}/.git/HEAD", "ref: refs/heads/main\n")
    return home.path / name


class Agent:
    def __init__(self, home, session, folder):
        self.home, self.session, self.folder = home, session, folder

    def start(self, source="startup"):
        return self._tell("SessionStart", source=source)

    def ask(self, prompt, after=10):
        """The block that comes with a prompt, typed `after` so many seconds."""
        self.home.advance(after)
        return self._tell("UserPromptSubmit", prompt=prompt)

    def reply(self, text):
        assert self._tell("Stop", last_assistant_message=text) == ""

    def compact(self):
        """The three events of one compaction, in Claude Code's order."""
        self._tell("PreCompact", trigger="auto")
        briefing = self.start("compact")
        self._tell("PostCompact", trigger="auto")
        return briefing

    def end(self):
        assert self._tell("SessionEnd", reason="other") == ""

    def why(self):
        return self.home.call("why", session=self.session, cwd=str(self.folder), limit=1)["prompts"][0]

    def run(self, *command):
        done = self.home.run(*command, cwd=self.folder)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def follow(self, block, opening, **placeholders):
        """Run the command in `block` that starts so, and return its output."""
        found = re.search(f"`({re.escape(opening)}[^`]*)`", block)
        assert found, block
        command = found[1]
        for name, value in placeholders.items():
            command = command.replace(name, value)
        return self.run(*shlex.split(command))

    def _tell(self, event, **fields):
        return self.home.hook(event, self.session, self.folder, **fields)
