"""The table of record kinds. To add one, add its name to a `Literal` here, its row, and what produces it."""

from typing import Literal, NamedTuple

NoteKind = Literal["note", "rule", "voice", "trait", "colleague", "topic", "summary"]
ExtractKind = Literal["fact", "document", "resource", "team_note"]
Kind = Literal[NoteKind, "message", ExtractKind]
Lane = Literal["notes", "messages", "facts", "documents"]


class KindSpec(NamedTuple):
    """How one kind of record is stored, searched and shared."""

    name: Kind
    code: int  # stored in caches, so never reused; a scope's mask has room for 0 to 15
    table: Literal["notes", "messages", "extracts"]
    lane: Lane  # the records of one lane compete with each other for its places
    crosses_projects: bool  # whether a prompt in another project may get it
    recalled_by_default: bool = True  # by a `recall` that names no kind
    searched_on_prompts: bool = False
    id_prefix: str = ""
    follows_message: bool = False  # an extract whose source is a message, and that moves and goes with it


_ROWS = (
    KindSpec("note", 0, "notes", "notes", crosses_projects=True, searched_on_prompts=True),
    KindSpec("rule", 1, "notes", "notes", crosses_projects=True, searched_on_prompts=True),
    KindSpec("voice", 2, "notes", "notes", crosses_projects=True),
    KindSpec("trait", 3, "notes", "notes", crosses_projects=True),
    KindSpec("colleague", 4, "notes", "notes", crosses_projects=True),
    KindSpec("topic", 5, "notes", "notes", crosses_projects=True, recalled_by_default=False, searched_on_prompts=True),
    KindSpec("summary", 6, "notes", "notes", crosses_projects=True, searched_on_prompts=True),
    KindSpec("message", 7, "messages", "messages", crosses_projects=False, searched_on_prompts=True, id_prefix="msg_"),
    KindSpec(
        "fact",
        8,
        "extracts",
        "facts",
        crosses_projects=False,
        recalled_by_default=False,
        id_prefix="fact_",
        follows_message=True,
    ),
    KindSpec("document", 9, "extracts", "documents", crosses_projects=True, searched_on_prompts=True, id_prefix="doc_"),
    KindSpec("resource", 10, "extracts", "documents", crosses_projects=True, id_prefix="res_"),
    KindSpec(
        "team_note", 11, "extracts", "documents", crosses_projects=False, searched_on_prompts=True, id_prefix="team_"
    ),
)
KINDS: dict[str, KindSpec] = {row.name: row for row in _ROWS}
