import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.upkeep import listed

CREATED, USED = 1_750_000_000, 1_760_000_000


def memory(key, content, **fields):
    meta = {"tags": ["infra"], "source": "chat", "context": None, "extra": {}}
    return {
        "id": key,
        "content": content,
        "meta": meta,
        "created_at": CREATED,
        "last_used": USED,
        "use_count": 3,
        "strength": 1.0,
        "status": "active",
        "embed": [0.1],
        "entities": ["Redis"],
        "cross_domain_count": 1,
        **fields,
    }


def relation(source, target, kind):
    return {"id": source + target, "from_memory_id": source, "to_memory_id": target, "relation_type": kind}


MEMORIES = [
    memory("a", "Sessions live in Redis.", strength=2.0),
    memory("b", "Sessions live in cookies.", status="promoted"),
    memory("c", "Redis runs on its own host."),
    memory("d", "The old host was called Tiny.", status="archived"),
]
RELATIONS = [relation("a", "b", "contradicts"), relation("c", "a", "supports"), relation("a", "gone", "related")]


def write_logs(folder):
    """Append-only: the last line of an id wins."""
    earlier = [memory("a", "An earlier text."), memory("gone", "Deleted since."), {"id": "gone", "_deleted": True}]
    undone = [relation("b", "c", "contradicts"), {"id": "bc", "_deleted": True}]
    for name, rows in (("memories", earlier + MEMORIES), ("relations", undone + RELATIONS)):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def write_database(folder):
    (folder / "memories.jsonl").touch()
    with closing(sqlite3.connect(folder / "cortexgraph.db")) as database, database:
        for table, rows in (("memories", MEMORIES), ("relations", RELATIONS)):
            database.execute(f"CREATE TABLE {table} ({', '.join(rows[0])})")
            for row in rows:
                values = [json.dumps(value) if isinstance(value, dict | list) else value for value in row.values()]
                database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", values)


@pytest.mark.parametrize("write", [write_logs, write_database])
def test_memories_relations_and_use_come_over_once(home, write):
    folder = home.path / "cortexgraph" / "jsonl"
    folder.mkdir(parents=True)
    write(folder)
    home.set_clock(USED)
    done = home.start(model=False).run("memd", "import", folder.parent)
    assert (done.returncode, done.stdout) == (0, "Imported 4 notes and 0 messages.\n")

    notes = {note["text"]: note for note in listed(home.restart()).values()}
    redis, cookies, host = (notes.pop(row["content"]) for row in MEMORIES[:3])
    assert not notes
    fields = ("tags", "topics", "time", "last_used", "use_count", "strength", "contested_by")
    assert [*map(redis.get, fields)] == [["infra"], ["Redis"], CREATED, USED, 3, 1.0, [cookies["id"]]]
    assert (host["strength"], host.get("contested")) == (0.7, None)
    assert [note["id"] for note in home.call("get", id=host["id"])["linked"]] == [redis["id"]]

    (archived,) = listed(home, archived=True)
    home.call("restore", id=archived)
    assert home.ids("Tiny") == [archived]
    home.call("forget", id=host["id"], purge=True)
    assert home.call("import", path=str(folder)) == {"notes": 0, "messages": 0, "known": 4, "problems": []}


def test_what_can_not_be_read_is_named_and_the_rest_comes_over(home):
    rows = [memory("a", "Kept all the same.", strength="n/a"), memory("b", "")]
    file = home.write("memories.jsonl", "\ufeff" + "\r\n".join([*map(json.dumps, rows), '{"id": "c", "cont']))
    done = home.start(model=False).call("import", path=str(file))
    assert [note["text"] for note in listed(home).values()] == ["Kept all the same."]
    assert [problem["cause"].partition(":")[0] for problem in done["problems"]] == [
        "line 3 was skipped",
        "strength of a was ignored",
        "memory 2 was skipped",
    ]
