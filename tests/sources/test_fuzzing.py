"""Good files, damaged at random. Each is read, or refused with a cause, and the file beside it is read regardless."""

import copy
import json
import shutil
import time
from itertools import count
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memd.api import daemon, methods, records, upkeep
from memd.cli.setup import jsonc
from memd.config import Model, Paths, Settings, load_settings, paths_for
from memd.core.errors import MemdError
from memd.engine.app import App
from memd.engine.handlers import call
from memd.engine.ingest.documents import catch_up_documents
from memd.sources.brain import front_matter
from tests.support.engine import viewer
from tests.support.home import FIXTURES

NOTE = (FIXTURES / "brain/professional/projects/tidepool/kafka-for-readings.md").read_text()
CONFIG = '[sources]\nbrain_dir = "~/b"\ntranscripts = ["~/t"]\n[auto_recall]\nmode = "silent"\nmax_results = 5\n'
SETTINGS = '// mine\n{\n  "hooks": {"Stop": [{"a": "b"}]}, /* "x": 1 */\n  "env": {"A": "//"}\n}\n'
SESSION = {"session": "s", "id": "m", "role": "user", "name": "Ada", "time": 1.7e9, "project": "p", "text": "Hi"}
USAGE = {"strength": 1, "decay_rate": 1, "last_used": 1, "use_count": 1, "cross_domain_uses": 0, "confirmations": 0}
EXPORT = [
    {"type": "state", "tombstones": {"a": 1}, "days": [20_000], "counters": {"recalls": 1}},
    {"type": "folder", "root": "/src/shop", "facts": {"key": "shop-1", "names": ["shop"]}},
    {
        "type": "note",
        "id": "mem_20260803_fe7999",
        "path": "a/b.md",
        "file": NOTE,
        "modified": 1,
        "usage": USAGE,
        "entry": {"tags": ["a"], "strength": 1},
        "edges": {"x": {"weight": 1}},
        "versions": [[1, 1, "Old"]],
        "rivals": ["note_1"],
        "unhelpful": [["a"]],
        "dormant": "",
        "archive_entry": {},
    },
    {"type": "deleted", "id": "note_1", "path": "c.md", "versions": [[1, 1, "Gone"]], "project": "p"},
    {"type": "message", "id": "msg_0123456789abcde", "session": "s", "role": "user", "time": 1, "text": "Hi"},
    {"type": "link", "ids": ["a", "b"], "weight": 1, "last_used": 1},
]
CORTEXGRAPH = {
    "id": "a",
    "content": "Text",
    "meta": {"tags": ["a"], "source": "chat", "extra": {"a": 1}},
    "entities": ["A"],
    "created_at": 1_750_000_000,
    "last_used": 1_760_000_000,
    "use_count": 3,
    "strength": 1.5,
    "status": "active",
}
_PIECES = [
    *"\n\r\t\0 \"'\\[]{}:,#&*!|>%-=./~\x85\u2028\ufeff\ud800é",
    *("---\n", "\n...\n", "\n  ", "- ", ": ", "? ", "&a ", "*a", "!!binary ", "null", "tags: ", "/*", "//", "```\n"),
    *("\\ud800", "\\u0000", "\\U99999999", "<private>", "# ", "memories/", "x" * 300),
    *("1e999", "nan", "9" * 30, "2026-02-30", "24:00", "+99:99"),
]
_TEXTS = st.lists(st.sampled_from(_PIECES), max_size=4).map("".join)
_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from([1 << 40, 10**400]) | _TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_TEXTS, inner, max_size=2),
    max_leaves=4,
)
_numbers = count()


@st.composite
def mistyped(draw, text):
    for _ in range(draw(st.integers(0, 4))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(_TEXTS) + text[at + draw(st.sampled_from([0, 0, 1, 5, 40])) :]
    return text


def saved(texts):
    encodings = st.sampled_from(["utf-8", "utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
    return st.builds(lambda text, to: text.encode(to, "surrogatepass" if "utf" in to else "replace"), texts, encodings)


def _slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _slots(value[key])


@st.composite
def altered(draw, content):
    """With some of its values, at any depth, replaced by others of any type."""
    content = copy.deepcopy(content)
    slots = list(_slots(content))
    for _ in range(draw(st.integers(1, 4))):
        holder, key = slots[draw(st.integers(0, len(slots) - 1))]
        holder[key] = draw(_VALUES)
    return content


def damaged_lines(lines):
    texts = altered(lines).map(lambda changed: "".join(json.dumps(line) + "\n" for line in changed))
    return saved(texts | texts.flatmap(mistyped))


def lines_in(path):
    return [json.loads(line) for line in (FIXTURES / path).read_text().splitlines()]


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    root = tmp_path_factory.mktemp("fuzzing")
    for folder in ("brain", "docs"):
        (root / folder).mkdir()
    paths = Paths(root / "data", root / "cache", root / "brain", (), (root / "docs",))
    return App(Settings(model=Model(embedding="none", reranker="none")), paths, time.time)


def sent(answer):
    return msgspec.msgpack.decode(msgspec.msgpack.encode(answer))


@given(saved(mistyped(NOTE) | mistyped(NOTE.replace("id: mem", "x: ").replace("cognitive_", "y"))))
def test_notes_and_documents(app, data):
    word = f"walrus{next(_numbers)}"
    for folder in (app.paths.brain, *app.paths.documents):
        (folder / "a.md").write_bytes(data)
        (folder / "z.md").write_text(word)
    app.own.rescan()
    catch_up_documents(app)
    assert word in [note.text for note in viewer(app).notes()]
    report = sent(call(app, methods.STATUS, daemon.Status()))
    named = {Path(problem["path"]).name for problem in report["problems"]}
    assert report["counts"]["documents"] and named <= {"a.md", "config.toml"}  # this app's settings aren't the file's


@given(mistyped(NOTE).filter(lambda text: "\ud800" not in text), _TEXTS.filter(lambda text: "\ud800" not in text))
def test_an_edit_of_any_front_matter_takes_effect_and_keeps_the_body(text, tag):
    edited = front_matter.parse(front_matter.edit(text, {"tags": [tag]}))
    assert (edited.fields["tags"], edited.body) == ([tag], front_matter.parse(text).body)


@given(saved(altered(json.loads((FIXTURES / "brain/contexts.json").read_text())).map(json.dumps).flatmap(mistyped)))
def test_contexts(app, data):
    (file := app.paths.brain / "contexts.json").write_bytes(data)
    app.own.rescan()
    assert all(0 <= session[1] < 1e10 for session in sent(app.own._snapshot.contexts))
    assert file.read_bytes() == data
    file.unlink()


@pytest.mark.parametrize(
    "lines",
    [
        [SESSION, {"text": "Bare", "time": "14 Feb 2026 09:00"}],
        [line for line in lines_in("claude-code/11111111-1111-4111-8111-111111111111.jsonl") if "message" in line][:6],
        [line for line in lines_in("codex/rollout-first.jsonl") if line["type"] in ("session_meta", "event_msg")][:8],
        lines_in("gemini/my-app/chats/session-1.jsonl"),
    ],
    ids=["session", "claude-code", "codex", "gemini"],
)
@given(st.data())
def test_transcripts(app, lines, data):
    bad, good = (app.paths.data / f"{name}{next(_numbers)}.jsonl" for name in ("bad", "good"))
    bad.write_bytes(data.draw(damaged_lines(lines)))
    good.write_text('{"text": "Walruses"}\n')
    both = records.Ingest(paths=(str(bad), str(good)))
    done = sent(call(app, methods.INGEST, both))
    assert done["messages"] and {problem["path"] for problem in done["problems"]} <= {str(bad)}
    assert done["problems"] or not done["bad_lines"]
    assert call(app, methods.INGEST, both).messages == 0


@pytest.mark.parametrize("is_export", [True, False], ids=["export", "cortexgraph"])
@settings(max_examples=settings().max_examples // 2)  # each makes a store
@given(st.data())
def test_imports(tmp_path_factory, is_export, data):
    root = tmp_path_factory.mktemp("import")
    paths = Paths(root / "data", root / "cache", root / "brain", ())
    app = App(Settings(model=Model(embedding="none", reranker="none")), paths, time.time)
    good = {"type": "note", "id": "note_z", "path": "z.md", "file": "Walruses", "modified": 1}
    first = [{"type": "memd-export", "format": 1}, good] if is_export else [{"id": "z", "content": "Walruses"}]
    damaged = data.draw(damaged_lines(EXPORT if is_export else [CORTEXGRAPH]))
    (file := root / "in.jsonl").write_bytes("".join(json.dumps(line) + "\n" for line in first).encode() + damaged)
    sent(call(app, methods.IMPORT, upkeep.Transfer(path=str(file))))
    assert "Walruses" in [note.text for note in viewer(app).notes()]
    sent(call(app, methods.STATUS, daemon.Status()))
    assert call(app, methods.EXPORT, upkeep.Transfer(path=str(root / "out.jsonl"))).notes
    app.own.database.close()
    shutil.rmtree(root)


@given(saved(mistyped(CONFIG)))
def test_config(tmp_path_factory, data):
    (file := tmp_path_factory.getbasetemp() / "config.toml").write_bytes(data)
    try:
        assert paths_for(load_settings(file, {})).brain.is_absolute()
    except MemdError as error:
        assert error.message.startswith(f"{file}: ")


@given(mistyped(SETTINGS))
def test_an_agents_settings_are_refused_or_edited_without_harm(text):
    try:
        before = jsonc.loads(text)
    except ValueError:
        return  # a refusal, which leaves the file alone
    added = jsonc.put(text, ["memd", "on"], True)
    assert repr(jsonc.loads(added)) == repr(before | {"memd": {"on": True}})
    assert repr(jsonc.loads(jsonc.remove(added, ["memd", "on"]))) == repr(before)
