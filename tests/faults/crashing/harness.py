"""Kill the daemon again and again under eight clients, and check the store after each restart.

The seed fixes the aims and what each client asks for. The order in which threads run is the machine's.
"""

import random
import re
import signal
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from memd.config import Model
from tests.faults.crashing.daemons import AIMS
from tests.faults.crashing.writer import MARK, Writer
from tests.support.home import eventually, paths_under

CLIENTS = 8
NEED_THE_MODEL = ("vectors", "graph")
_AT_SHUTDOWN = ("snapshot", "graph")
_DEBRIS = re.compile(r"\.tmp\.|^draft|^restoring$|-journal$")
_GRAPH_FILLER = 520  # passages; with fewer there is no graph


class Harness:
    def __init__(self, home, seed):
        self.home, self.chance = home, random.Random(seed)
        self.landed = Counter()
        self.debris_cleared = 0
        self._clock = threading.Lock()
        self._debris = set()
        home.advance(days=1)  # a line without a time gets its file's, which no pause is to cover
        self.writers = [Writer(home, number, seed, self._pass_days) for number in range(CLIENTS)]
        for folder in ("watched", "unwatched"):
            (home.path / folder).mkdir()
        home.write("memd/config.toml", f'[sources]\ntranscripts = ["{home.path}/watched"]\n[upkeep]\ngc_days = 1\n')

    def run(self, kills, aims=tuple(AIMS)):
        """Each aim has its turn before any has another."""
        turns = []
        while self.landed.total() < kills:
            turns = turns or self.chance.sample(aims, len(aims))
            self._live_and_die(turns.pop())
        self._start(None)
        self._check()
        self.home.stop(signal.SIGKILL)
        return self

    def _live_and_die(self, aim):
        self._start(aim)
        if aim == "start":
            self._await_death()
        else:
            self._check()
            if aim == "graph":
                self.home.write("watched/filler.jsonl", "".join(f'{{"text": "A{n}"}}\n' for n in range(_GRAPH_FILLER)))
                self.home.call("settle")
            with ThreadPoolExecutor(CLIENTS) as pool:
                before = self.acknowledged()
                work = [pool.submit(writer.work, aim) for writer in self.writers]
                try:
                    wanted = before + self.chance.randint(4, 16)
                    eventually(lambda: self.acknowledged() >= wanted or any(one.done() for one in work))
                finally:
                    (self.home.path / "armed").touch()
                if aim in _AT_SHUTDOWN:
                    self.home.process.terminate()
                self._await_death()
                for one in work:
                    one.result()
        self._check_erased()
        self._debris |= self._drafts()

    def _start(self, aim):
        (self.home.path / "armed").unlink(missing_ok=True)
        self.home.write("landed", bytes(32))
        model = Model().embedding if aim in NEED_THE_MODEL else "none"
        script = Path(__file__).with_name("daemons.py")
        self.home.launch(script, self.home.path, aim or "", str(self.chance.random()), MEMD_MODEL_EMBEDDING=model)
        if aim != "start":
            eventually(lambda: self.home.is_up() or self._has_died())

    def _has_died(self):
        assert self.home.process.poll() is None, f"the daemon did not start: {self.home.log()[-2000:]}"

    def _await_death(self):
        status = self.home.process.wait()
        assert status in (0, -signal.SIGKILL), self.home.log()[-2000:]
        if status:  # a shutdown can be over before the kill
            self.landed[(self.home.path / "landed").read_text().rstrip("\0")] += 1

    def acknowledged(self):
        return sum(writer.acknowledged for writer in self.writers)

    def purged(self):
        return set().union(*(writer.purged for writer in self.writers))

    def _pass_days(self, days):
        with self._clock:
            self.home.advance(days=days)

    def _check(self):
        self.writers[0].check_pause()
        files = {file["path"]: file["text"] for file in self.home.call("memory_files")["files"]}
        for namespace in dict.fromkeys(writer.namespace for writer in self.writers):
            records = self._listed(namespace, ["note", "message"])
            for writer in self.writers:
                if writer.namespace == namespace:
                    writer.check(records, files)
                    writer.repeat_ingests()
            self._check_sound(namespace, records)
        self._check_erased()
        assert self.home.call("check_store")["faults"] == []
        assert not list(self.home.memd_home.rglob("damaged")), "a crash passed for damage"
        assert "level=error" not in self.home.log(), self.home.log()[-2000:]
        assert not self._debris & self._drafts(), f"debris stays: {self._debris & self._drafts()}"
        self.debris_cleared, self._debris = self.debris_cleared + len(self._debris), set()

    def _listed(self, namespace, kinds, shelves=(False, True)):
        answers = (
            self.home.call("list", kind=kinds, archived=archived, limit=10_000, namespace=namespace)
            for archived in shelves
        )
        # Upkeep may archive a note between the two calls.
        return list({record["id"]: record for answer in answers for record in answer["records"]}.values())

    def _check_sound(self, namespace, records):
        problems = self.home.call("status", namespace=namespace)["problems"]
        assert problems == [], problems
        sources = Counter(
            id for summary in self._listed(namespace, ["summary"], [False]) for id in summary["summarises"]
        )
        assert max(sources.values(), default=1) == 1, f"a note is in two summaries: {sources}"
        marked = [record for record in records if MARK.match(record["text"]) and not record.get("archived")]
        marked = [record for record in marked if record["kind"] == "message" or record.get("pinned")]
        for record in self.chance.sample(marked, min(2, len(marked))):
            mark = record["text"].split()[0]
            hits = self.home.texts(mark, kind=record["kind"], namespace=namespace, limit=50)
            assert any(mark in text for text in hits), f"recall doesn't find {record}: {hits}"

    def _files(self):
        return paths_under(self.home.memd_home, self.home.brain)

    def _drafts(self):
        return {path for path in self._files() if _DEBRIS.search(path.name)}

    def _check_erased(self):
        purged = self.purged()
        for path in [*self._files(), self.home.path / "daemon.log"]:
            with suppress(FileNotFoundError):
                content = path.read_bytes().decode("latin-1") if path.is_file() else ""
                held = purged.intersection(MARK.findall(f"{path.name} {content}"))
                assert not held, f"{path} still holds {held}, which was purged"
