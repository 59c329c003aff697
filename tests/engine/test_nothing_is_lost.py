"""Whatever happens, each note keeps its last text and can be brought back. The engine runs in process, for speed."""

import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, initialize, invariant, multiple, rule

from memd.api import editing, methods, records, upkeep
from memd.config import Model, Paths, Settings, Upkeep
from memd.core.model import DAY
from memd.engine.app import App
from memd.engine.handlers import call
from memd.engine.upkeep import schedule
from tests.support.engine import viewer
from tests.support.upkeep import FACTS

SETTINGS = Settings(model=Model("none", "none"), upkeep=Upkeep(gc_days=2, backups=1))


class Notes(RuleBasedStateMachine):
    notes = Bundle("notes")

    def __init__(self):
        super().__init__()
        self.root, self.now, self.written = Path(tempfile.mkdtemp()), 1_800_000_000.0, 0
        self.texts = {}  # each note's texts, the newest last
        self.open()

    def open(self):
        paths = Paths(self.root / "data", self.root / "cache", self.root / "brain", ())
        self.app = App(SETTINGS, paths, lambda: self.now)

    def new_text(self):
        self.written += 1
        return f"{FACTS[self.written % len(FACTS)]} See mark{self.written}."

    def read(self, note_id):
        return call(self.app, methods.GET, records.Get(id=note_id, archived=True))

    @initialize(target=notes, summarised=st.booleans())
    def start_with_faded_notes(self, summarised):
        ids = [self.remember(None), self.remember(None), self.drop_a_file()]
        self.now += 60 * DAY
        if summarised:
            self.summarise()
        return multiple(*ids)

    @rule(target=notes, project=st.sampled_from([None, "shop"]))
    def remember(self, project):
        params = records.Remember(text=self.new_text(), project=project, type="observation", title="Same title")
        self.texts[note_id := call(self.app, methods.REMEMBER, params).id] = [params.text]
        return note_id

    @rule(target=notes)
    def drop_a_file(self):
        text = self.new_text()
        (self.root / "brain" / f"{self.written}.md").write_text(
            f"---\ntype: observation\nlast_accessed: {self.now}\n---\n{text}\n"
        )
        self.app.own.rescan()
        (note_id,) = (note.id for note in viewer(self.app).notes() if note.text == text)
        self.texts[note_id] = [text]
        return note_id

    @rule(note_id=notes, by_hand=st.booleans())
    def edit(self, note_id, by_hand):
        note, text = self.read(note_id), self.new_text()
        if by_hand or note.archived:
            head, _, tail = Path(note.path).read_text().rpartition(note.text)
            Path(note.path).write_text(head + text + tail)
            self.app.own.rescan()
        else:
            call(self.app, methods.UPDATE, editing.Update(id=note_id, text=text, if_version=note.version))
        self.texts[note_id].append(text)

    @rule()
    def fade_and_collect(self):
        self.now += 60 * DAY
        self.collect_after_days_of_use(True, 2)

    @rule()
    def summarise(self):
        call(self.app, methods.SUMMARIZE, upkeep.Summarize())

    @rule(whole_pass=st.booleans(), days=st.sampled_from([0, 2, 8]))
    def collect_after_days_of_use(self, whole_pass, days):
        for _ in range(days):
            self.now += DAY
            self.app.own.usage.note_day(self.now)
        if whole_pass:
            assert schedule.upkeep(self.app).problems == []
        else:
            call(self.app, methods.GC, upkeep.Gc())

    @rule(note_id=notes)
    def forget(self, note_id):
        call(self.app, methods.FORGET, records.Forget(id=note_id))
        assert self.read(note_id).archived

    @rule(note_id=notes)
    def restore(self, note_id):
        if self.read(note_id).archived:
            call(self.app, methods.RESTORE, upkeep.Restore(id=note_id))
        mark = self.texts[note_id][-1].split()[-1]
        hits = call(self.app, methods.RECALL, records.Recall(query=mark, kind="note")).hits
        assert note_id in [hit.id for hit in hits]

    @rule()
    def undo_summaries(self):
        for summary_id in [note.id for note in viewer(self.app).notes() if note.summarises]:
            summary = self.read(summary_id)
            if not summary.archived and any(self.read(source).archived for source in summary.summarises):
                call(self.app, methods.RESTORE, upkeep.Restore(id=summary_id))
                assert not any(self.read(source).archived for source in summary.summarises)

    @rule(days=st.sampled_from([-400, -1, 8, 60, 400]))
    def jump(self, days):
        self.now = max(DAY, self.now + days * DAY)

    @rule(cleanly=st.booleans())
    def restart(self, cleanly):
        if cleanly:
            self.app.own.flush()
            self.app.own.indexer.save()
        self.app.own.database.close()
        self.open()

    @invariant()
    def every_note_has_its_texts(self):
        for note_id, texts in self.texts.items():
            assert self.read(note_id).text == texts[-1]
            kept = call(self.app, methods.HISTORY, editing.OfNote(id=note_id)).versions
            assert [version.text for version in kept] == texts[::-1][:21]

    def teardown(self):
        try:
            for note_id in self.texts:
                self.restore(note_id)
        finally:
            self.app.own.database.close()
            shutil.rmtree(self.root)


TestNoSequenceLosesANote = Notes.TestCase
TestNoSequenceLosesANote.settings = settings(max_examples=30, stateful_step_count=25)
