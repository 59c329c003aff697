"""Transcripts with invented content, written line by line as the agents write them."""

import json
import uuid
from datetime import UTC, datetime

BEGINS = 1_790_000_000
REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected."


class _Transcript:
    def __init__(self, file, session, cwd="/src/ferry", time=BEGINS):
        self.file, self.session, self.cwd, self.time, self._count = file, session, str(cwd), time, 0
        file.parent.mkdir(parents=True, exist_ok=True)

    def write(self, line):
        with self.file.open("a") as opened:
            opened.write(json.dumps(line) + "\n")
        return self

    def new_id(self):
        self._count += 1
        return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{self.file.name} {self._count}"))

    def stamp(self, after=10):
        self.time += after
        return datetime.fromtimestamp(self.time, UTC).isoformat()


class Claude(_Transcript):
    last, branch = None, "main"

    def line(self, kind, content=None, **fields):
        common = {"type": kind, "parentUuid": self.last, "uuid": self.new_id(), "timestamp": self.stamp()}
        common |= {"sessionId": self.session, "cwd": self.cwd, "gitBranch": self.branch}
        self.last = common["uuid"]
        return self.write(
            common | ({} if content is None else {"message": {"role": kind, "content": content}}) | fields
        )

    def user(self, text, **fields):
        return self.line("user", text, **fields)

    def says(self, text, **fields):
        return self.line("assistant", [{"type": "text", "text": text}], **fields)

    def call(self, name, side=False, **arguments):
        self.call_id = self.new_id()
        block = {"type": "tool_use", "id": self.call_id, "name": name, "input": arguments}
        return self.line("assistant", [block], isSidechain=side)

    def result(self, output="", error=False, also=(), **fields):
        block = {"type": "tool_result", "tool_use_id": self.call_id, "content": output, "is_error": error}
        return self.line("user", [block, *also], **fields)

    def runs(self, command, output="", error=False):
        return self.call("Bash", command=command).result(output, error)

    def edits(self, path):
        return self.call("Edit", file_path=f"{self.cwd}/{path}").result("updated")

    def refuses(self, reason=""):
        return self.result(REFUSED + (reason and f" To tell you how to proceed, the user said:\n{reason}"), True)

    def slash(self, name):
        return self.user(f"<command-message>{name}</command-message>\n<command-name>/{name}</command-name>")


class Codex(_Transcript):
    def line(self, kind, payload, after=10):
        return self.write({"timestamp": self.stamp(after), "type": kind, "payload": payload})

    def header(self, after=10, **fields):
        return self.line("session_meta", {"id": self.session, "cwd": self.cwd} | fields, after)

    def event(self, kind, after=10, **fields):
        return self.line("event_msg", {"type": kind, **fields}, after)

    def user(self, text, after=10):
        return self.event("user_message", after, message=text)

    def says(self, text, after=10, **fields):
        return self.event("agent_message", after, message=text, **fields)

    def call(self, name, **arguments):
        self.call_id = self.new_id()
        call = {"type": "function_call", "name": name, "arguments": json.dumps(arguments), "call_id": self.call_id}
        return self.line("response_item", call)

    def output(self, text):
        return self.line("response_item", {"type": "function_call_output", "call_id": self.call_id, "output": text})


def ingest(home, *transcripts, **params):
    done = home.call("ingest", paths=[str(getattr(one, "file", one)) for one in transcripts], **params)
    home.call("settle")
    return done


def messages(home, **params):
    """Oldest first."""
    return home.call("list", kind="message", limit=1000, **params)["records"][::-1]


def words_of_the_user(home):
    return [message["text"] for message in messages(home) if message["role"] == "user"]


def turns(home):
    """Oldest first."""
    ids = dict.fromkeys(message["turn_id"] for message in messages(home))
    return [home.call("get", id=turn_id)["turn"] for turn_id in ids]


def facts(home):
    return [fact["text"] for fact in home.call("list", kind="fact")["records"]]
