from typing import get_args

import pytest

from memd.core.kinds import KINDS, ExtractKind, Kind, NoteKind
from memd.core.model import Extract, Message, Note, Usage
from memd.index.scope import Scope, allowed_records
from memd.index.search_index import SearchIndex

STORED_CODES = [
    "note",
    "rule",
    "voice",
    "trait",
    "colleague",
    "topic",
    "summary",
    "message",
    "fact",
    "document",
    "resource",
]


def test_every_kind_has_a_row_in_the_table_of_its_type():
    assert KINDS.keys() == set(get_args(Kind))
    for table, names in {
        "notes": get_args(NoteKind),
        "messages": ["message"],
        "extracts": get_args(ExtractKind),
    }.items():
        assert {KINDS[name].table for name in names} == {table}


def test_codes_are_unique_fit_the_mask_and_stay_as_caches_store_them():
    codes = [kind.code for kind in KINDS.values()]
    assert len(set(codes)) == len(codes) and set(codes) <= set(range(16))
    assert [KINDS[name].code for name in STORED_CODES] == list(range(len(STORED_CODES)))


def test_every_kind_but_a_note_has_an_id_prefix_of_its_own():
    prefixes = [kind.id_prefix for kind in KINDS.values() if kind.table != "notes"]
    assert all(prefixes) and len(set(prefixes)) == len(prefixes)


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_a_kind_is_shared_across_projects_only_if_its_row_says_so(kind):
    common = {"id": f"{kind.id_prefix}1", "text": "walrus", "time": 1, "project": "other"}
    if kind.table == "notes":
        record = Note(**common, kind=kind.name, path="a.md", title="", usage=Usage(1, 1, 1))
    elif kind.table == "messages":
        record = Message(**common, session="s", source_id="", role="user", name="", agent="")
    else:
        record = Extract(**common, kind=kind.name, source="x")
    (index := SearchIndex()).add([record])

    for notes, messages in ((True, False), (False, True)):
        scope = Scope(2, {"other": notes}.get, {"other": messages}.get)
        assert allowed_records(index.catalog, scope).tolist() == [notes if kind.crosses_projects else messages]
