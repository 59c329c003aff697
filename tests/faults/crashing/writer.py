"""One client. It changes only records of its own, so it knows what each may be after a crash."""

import json
import random
import re
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

import msgspec

from memd.sources import export_file
from memd_client import DaemonUnavailable, RemoteError
from tests.support.upkeep import FACTS

MARK = re.compile("zq[b-df-hj-np-tv-xz]{10}x")  # one word, which stemming leaves alone
OPERATIONS = ("remember", "update", "memory file", "forget", "restore", "ingest", "gc", "summary", "backup", "purge")
OPERATIONS += ("erase", "import", "share")
_METHODS = {"memory file": "memory_file", "import": "import_notes"}
# A pause is everyone's, so one client makes them, and the others record nothing and leave the clock alone meanwhile.
_BESIDE_PAUSES = ("remember", "update", "memory file", "forget", "restore")
# A purge has the vectors written anew. It also drops the graph and keeps snapshots from being saved for a while.
_LEADING_TO = {"vectors": ("purge", 0.1), "graph": ("ingest", 1.0)}
_MOST_NOTES, _LINES, _MOST_LINES = 7, 10, 60


class Writer:
    def __init__(self, home, number, seed, pass_days):
        self.home, self.name, self.chance = home, f"c{number}", random.Random(f"{seed} {number}")
        self.namespace = self.name if number % 4 == 3 else None
        self.pass_days = pass_days
        self.acknowledged = 0
        # For each mark, the states that it may be in: two while a call is unanswered. None is "not there".
        self.notes, self.sessions, self.files = {}, {}, {self.name: {()}}
        self.ids, self.fading, self.lines, self.purged, self.purging = {}, set(), {}, set(), set()
        self.erasing, self.importing, self.shared, self.paused = None, None, {}, {"paused": {False}}
        self.checkout = home.path / "checkouts" / self.name
        self.checkout.mkdir(parents=True)
        assert home.run("git", "init", "-q", cwd=self.checkout).returncode == 0

    def work(self, aim):
        """Until the daemon dies."""
        favourite, share = _LEADING_TO.get(aim, (aim, 0.7))
        with self.home.client() as self.client:
            try:
                while True:
                    often = favourite in OPERATIONS and self.chance.random() < share
                    name = favourite if often else self.chance.choice(OPERATIONS)
                    if aim in ("pause", "resume"):
                        name = "pause_and_resume" if self.name == "c0" else self.chance.choice(_BESIDE_PAUSES)
                    getattr(self, _METHODS.get(name, name))()
            except DaemonUnavailable:
                pass
            except RemoteError as error:
                assert error.code == "unavailable", error

    def call(self, method, **params):
        return self.client.call(method, namespace=self.namespace, **params)

    @contextmanager
    def changing(self, states, mark, new):
        states.setdefault(mark, {None}).add(new)
        yield
        states[mark] = {new}
        self.acknowledged += 1

    def new_mark(self):
        return f"zq{''.join(self.chance.choices('bcdfghjklmnpqrstvwxz', k=10))}x"

    def a_note(self, *, archived):
        """A pinned one, which upkeep leaves alone."""
        marks = [mark for mark, (state,) in self.notes.items() if state and state[1] is archived]
        return self.chance.choice(marks) if marks else None

    def make_room(self):
        while sum(states != {None} for states in self.notes.values()) >= _MOST_NOTES:
            self.purge_note()

    def remember(self, fading=False, words=""):
        self.make_room()
        mark = self.new_mark()
        text = f"{mark} {words}{self.chance.choice(FACTS)} {self.chance.choice(FACTS)}"
        how = {"type": "observation", "project": self.name} if fading else {"pinned": True}
        if fading:
            self.fading.add(mark)
        with self.changing(self.notes, mark, (text, None if fading else False)):
            self.ids[mark] = self.call("remember", text=text, **how)["id"]
        return mark

    def update(self):
        if not (mark := self.a_note(archived=False)):
            return self.remember()
        text = f"{mark} was changed to number {self.chance.getrandbits(40)}."
        with self.changing(self.notes, mark, (text, False)):
            return self.call("update", id=self.ids[mark], text=text)

    def forget(self):
        return self._shelve("forget", True) or self.remember()

    def restore(self):
        return self._shelve("restore", False) or self.forget()

    def _shelve(self, method, archived):
        if not (mark := self.a_note(archived=not archived)):
            return None
        ((text, _),) = self.notes[mark]
        with self.changing(self.notes, mark, (text, archived)):
            return self.call(method, id=self.ids[mark])

    def memory_file(self):
        (files,) = map(dict, self.files[self.name])
        new, text = f"/memories/{self.name}/{self.chance.getrandbits(32)}.md", f"Line {self.chance.getrandbits(40)}\n"
        old = self.chance.choice(sorted(files)) if files else None
        command = self.chance.choice(["create", "str_replace", "str_replace", "rename"]) if old else "create"
        if command == "create" and len(files) > 2:
            command, params = "delete", {"path": old}
            del files[old]
        elif command == "create":
            params, files[new] = {"path": new, "file_text": text}, text
        elif command == "rename":
            params, files[new] = {"old_path": old, "new_path": new}, files.pop(old)
        else:
            params, files[old] = {"path": old, "old_str": files[old], "new_str": text}, text
        with self.changing(self.files, self.name, tuple(sorted(files.items()))):
            self.client.call("memory", command=command, **params)

    def transcript(self, mark):
        """The daemon's own store also watches its folder, so two readers race."""
        return self.home.path / ("unwatched" if self.namespace else "watched") / f"{self.name}-{self.ids[mark]}.jsonl"

    def ingest(self, words=""):
        going_on = [mark for mark, count in self.lines.items() if count < _MOST_LINES and mark not in self.purged]
        mark = going_on[0] if going_on else self.new_mark()
        self.ids.setdefault(mark, f"{self.name}-{len(self.ids)}")
        first = self.lines.get(mark, 0)
        self.lines[mark] = first + _LINES
        said = (
            f"{mark} {line}: {words}we decided to use Redis on port {line}." for line in range(first, first + _LINES)
        )
        lines = (json.dumps({"session": self.ids[mark], "role": "user", "text": text}) + "\n" for text in said)
        with self.changing(self.sessions, mark, self.lines[mark]):
            with self.transcript(mark).open("ab", buffering=0) as file:
                file.write("".join(lines).encode())
            self.call("ingest", paths=[str(self.transcript(mark))])

    def gc(self):
        self.remember(fading=True)
        for days in (60, 1):
            self.pass_days(days)
            self.remember()  # which makes it a day of use
        self.call("gc")

    def summary(self):
        for _ in range(3):
            self.remember(fading=True)
        self.pass_days(8)
        self.call("summarize", project=self.name)

    def backup(self):
        self.pass_days(1)
        assert self.client.call("upkeep")["problems"] == []

    def purge(self):
        sessions = [mark for mark, states in self.sessions.items() if states != {None}]
        if len(sessions) > 1:
            self._purge(self.sessions, mark := self.chance.choice(sessions), session=self.ids[mark])
        else:
            self.purge_note()

    def purge_note(self):
        if marks := [mark for mark, states in self.notes.items() if states != {None}]:
            self._purge(self.notes, mark := self.chance.choice(marks), id=self.ids[mark])

    def _purge(self, states, mark, **which):
        self.purging.add(mark)
        with self.changing(states, mark, None):
            self.call("forget", purge=True, **which)
        self.purged.add(mark)

    def erase(self):
        """A secret in a note's text, title and file name, in messages, and in a transcript that is read again."""
        secret = self.new_mark()
        self.ingest(f"{secret} ")
        mark = self.remember(words=f"{secret} ")
        ((text, _),) = self.notes[mark]
        self.erasing = mark, secret
        with self.changing(self.notes, mark, (text.replace(secret, "ERASED"), False)):
            answer = self.call("erase_text", text=secret)
        assert "left" not in answer, answer
        self.purged.add(secret)
        self.erasing = None

    def import_notes(self):
        """From an instruction file, or from an export."""
        self.make_room()
        texts = {mark: f"{mark} notes:\n{self.chance.choice(FACTS)}" for mark in (self.new_mark(), self.new_mark())}
        if self.chance.random() < 0.5:
            sections = ("# " + text.replace(":\n", "\n\n", 1) + "\n" for text in texts.values())
            file = self.home.write(f"imports/{self.name}.md", "".join(sections))
        else:
            notes = (
                export_file.NoteLine(id=f"note_{key:012x}", path=f"in/{key:x}.md", file=text, modified=self.home.now)
                for text in texts.values()
                for key in [self.chance.getrandbits(48)]
            )
            lines = msgspec.json.Encoder().encode_lines([export_file.Header(export_file.FORMAT), *notes])
            file = self.home.write(f"imports/{self.name}.jsonl", lines)
        self.fading |= texts.keys()
        self.notes |= {mark: {None, (text, None)} for mark, text in texts.items()}
        self.importing = file, texts
        self._import(self.client)

    def _import(self, caller):
        file, texts = self.importing
        assert caller.call("import", path=str(file), namespace=self.namespace)["problems"] == []
        self.notes |= {mark: {(text, None)} for mark, text in texts.items()}
        self.importing = None
        self.acknowledged += 1
        for archived in (False, True):
            listed = caller.call("list", kind="note", archived=archived, limit=10_000, namespace=self.namespace)
            self.ids |= {mark: one["id"] for one in listed["records"] if (mark := one["text"].split()[0]) in texts}

    def share(self):
        if self.namespace or not (mark := self.a_note(archived=False)):
            return self.remember()
        asked = {"id": self.ids[mark], "cwd": str(self.checkout)}
        shown = self.client.call("share", dry_run=True, **asked)
        with self.changing(self.shared, Path(shown["path"]), shown["text"]):
            return self.client.call("share", **asked)

    def pause_and_resume(self):
        with self.changing(self.paused, "paused", True):
            self.client.call("pause")
        self.pass_days(1e-4)
        mark = self.new_mark()
        self.purged.add(mark)  # no file may ever hold it
        with (self.home.path / "watched/paused.jsonl").open("a") as file:
            file.write(json.dumps({"text": f"{mark} was said in a pause.", "time": self.home.now}) + "\n")
        self.pass_days(1e-4)
        with self.changing(self.paused, "paused", False):
            self.client.call("resume")

    def check_pause(self):
        paused = self.home.call("status").get("paused", False)
        assert paused in self.paused["paused"], f"paused is {paused}"
        if paused:
            self.home.call("resume")
        self.paused["paused"] = {False}

    def _check_shared(self):
        for path, allowed in self.shared.items():
            assert (path.read_text() if path.exists() else None) in allowed, f"{path} is not one of {allowed}"
            path.unlink(missing_ok=True)
        self.shared = {}

    def check(self, records, files):
        """Compare what the restarted daemon has with what it acknowledged, and settle what was in doubt."""
        by_mark = defaultdict(list)
        for record in records:
            by_mark[record["text"].split()[0]].append(record)
        for mark, allowed in self.notes.items():
            found = by_mark[mark]
            assert len(found) <= 1, f"a note is doubled: {found}"
            archived = None if mark in self.fading or not found else found[0].get("archived", False)
            state = (found[0]["text"], archived) if found else None
            assert state in allowed, f"the note {mark} is {state}, and should be one of {allowed}"
            self.notes[mark] = {state}
            if found:
                assert self.ids.setdefault(mark, found[0]["id"]) == found[0]["id"], f"{mark} has another id"
        for mark, allowed in self.sessions.items():
            lines = sorted(int(record["text"].split()[1].rstrip(":")) for record in by_mark[mark])
            assert lines == list(range(len(lines))), f"the session {mark} has gaps or doubles: {lines}"
            assert (len(lines) or None) in allowed, f"the session {mark} has {len(lines)} lines, and not {allowed}"
            self.sessions[mark] = {len(lines) or None}
        mine = tuple(sorted(file for file in files.items() if file[0].startswith(f"/memories/{self.name}/")))
        assert mine in self.files[self.name], f"the memory files are {mine}, and not {self.files[self.name]}"
        self.files[self.name] = {mine}
        # A purge that was cut short is done wholly or not at all.
        self.purged |= {mark for mark in self.purging if not by_mark[mark]}
        self.purging = set()
        # So is an erasure.
        if self.erasing and "ERASED" in by_mark[self.erasing[0]][0]["text"]:
            self.purged.add(self.erasing[1])
        self.erasing = None
        self._check_shared()

    def repeat_ingests(self):
        if self.importing:
            self._import(self.home)
        for mark, count in self.lines.items():
            if mark not in self.purged and self.sessions[mark] != {count}:
                self.home.call("ingest", paths=[str(self.transcript(mark))], namespace=self.namespace)
                self.sessions[mark] = {count}
