"""The methods, a constant each. A handler names its method with `@handles`, and mypy checks their types agree."""

from typing import Generic, Literal, NamedTuple, TypeVar

from memd.api import agents, conversation, daemon, editing, knowledge, records, resources, upkeep
from memd.api.base import Nothing, Params, Result

P = TypeVar("P", bound=Params)
R = TypeVar("R", bound=Result)


class Method(NamedTuple, Generic[P, R]):
    """One method: its types, and how the daemon runs it."""

    name: str
    params: type[P]
    result: type[R]
    summary: str
    read_only: bool = False
    urgent: bool = False  # someone waits for it: background work steps aside, and slow calls can't delay it
    keeps_records: bool = False  # it writes, but no record, so it leaves nothing to index
    # Its viewer is the caller's own, which for the user sees isolated projects. Others see from `project` or `cwd`.
    unrestricted: bool = False
    notes_folder: bool = False  # a project's folder that it sees for the first time becomes known
    if_missing: Literal["empty", "create", "refuse"] = "empty"  # for a namespace that doesn't exist

    @property
    def changes_records(self) -> bool:
        return not (self.read_only or self.keeps_records)


REMEMBER = Method(
    "remember",
    records.Remember,
    records.Remembered,
    "Keep a note. The reply means that it is on disk.",
    unrestricted=True,
    if_missing="create",
)
RECALL = Method(
    "recall",
    records.Recall,
    records.Recalled,
    "The best matches for a query, even weak ones, each with its relevance. Reinforces nothing.",
    read_only=True,
    urgent=True,
)
FACT_SEARCH = Method(
    "fact_search",
    records.FactSearch,
    records.Recalled,
    "Only what the user stated or kept, and only what likely fits.",
    read_only=True,
    urgent=True,
)
GET = Method(
    "get", records.Get, records.WholeRecord, "One record, whole.", read_only=True, urgent=True, unrestricted=True
)
LIST = Method("list", records.List, records.Listed, "Notes, or other kinds of record, newest first.", read_only=True)
ENTITIES = Method(
    "entities", knowledge.Entities, knowledge.EntityList, "What messages name, and how often.", read_only=True
)
GRAPH = Method(
    "graph",
    knowledge.Graph,
    knowledge.Neighbourhood,
    "What lies around a record or entity.",
    read_only=True,
    unrestricted=True,
)
PROMOTE = Method("promote", knowledge.Promote, records.Remembered, "Keep a stated fact as a note.", unrestricted=True)
FORGET = Method(
    "forget",
    records.Forget,
    records.Forgotten,
    "Archive a record, a session or a project, or erase it for good.",
    unrestricted=True,
)
INGEST = Method(
    "ingest",
    records.Ingest,
    records.Ingested,
    "Read transcripts and session files. What was read before adds nothing.",
    unrestricted=True,
    if_missing="create",
)
AUTO_RECALL = Method(
    "auto_recall",
    conversation.AutoRecall,
    conversation.AutoRecalled,
    "What to add to a prompt, if anything is relevant enough.",
    urgent=True,
    notes_folder=True,
    keeps_records=True,
)
SESSION_START = Method(
    "session_start",
    conversation.SessionStart,
    conversation.Briefing,
    "The briefing for a session.",
    urgent=True,
    notes_folder=True,
    keeps_records=True,
)
TURN_END = Method(
    "turn_end",
    conversation.TurnEnd,
    conversation.Done,
    "The agent has finished a reply.",
    urgent=True,
    keeps_records=True,
)
SESSION_COMPACT = Method(
    "session_compact",
    conversation.OfSession,
    conversation.Done,
    "The agent has compacted its context, so it no longer holds what it was given.",
    urgent=True,
    keeps_records=True,
)
SESSION_END = Method("session_end", conversation.OfSession, conversation.Done, "Add the session to `contexts.json`.")
CONFIGURE_AUTO_RECALL = Method(
    "configure_auto_recall",
    conversation.Configure,
    conversation.Configured,
    "Change auto-recall's settings, across restarts, and return them.",
)
WHY = Method(
    "why",
    conversation.Why,
    conversation.Explained,
    "For the last prompts: what was considered, and what became of it.",
    read_only=True,
)
MARK_UNHELPFUL = Method(
    "mark_unhelpful",
    conversation.MarkUnhelpful,
    conversation.Marked,
    "Make a record come up less for prompts like one that it came up for.",
    unrestricted=True,
)
GET_RULES = Method(
    "get_rules",
    conversation.GetRules,
    conversation.Rules,
    "The user's rules, global and of this project.",
    read_only=True,
)
GET_PERSONA = Method(
    "get_persona",
    conversation.GetPersona,
    conversation.Persona,
    "The user's voice and traits, or who a colleague is and their traits.",
    read_only=True,
)
GET_TOPIC = Method("get_topic", conversation.GetTopic, conversation.Topic, "A topic, with its notes.", read_only=True)
UPDATE = Method("update", editing.Update, editing.Updated, "Change a note.", unrestricted=True)
HISTORY = Method("history", editing.OfNote, editing.History, "A note's versions.", read_only=True, unrestricted=True)
REVERT = Method(
    "revert", editing.Revert, editing.Updated, "Give a note an earlier text, as a new version.", unrestricted=True
)
CONTEST = Method(
    "contest", editing.Contest, editing.Contests, "Mark a note, or two that conflict, as contested.", unrestricted=True
)
RESOLVE = Method(
    "resolve", editing.Resolve, editing.Contests, "Settle a contest, and list those that are left.", unrestricted=True
)
OBSERVE_MEMORY_USAGE = Method(
    "observe_memory_usage", upkeep.Observe, upkeep.Observed, "Reinforce records that were of use.", unrestricted=True
)
REVIEW = Method("review", upkeep.Review, upkeep.Reviewed, "The notes that are about to fade.", read_only=True)
GC = Method("gc", upkeep.Gc, upkeep.Collected, "Archive the notes that have faded for long enough.", unrestricted=True)
SUMMARIZE = Method(
    "summarize",
    upkeep.Summarize,
    upkeep.Summarized,
    "Combine the oldest notes of one project, up to 20, into a summary.",
    unrestricted=True,
)
RESTORE = Method(
    "restore",
    upkeep.Restore,
    upkeep.Restored,
    "Undo an archiving, a summary, a supersession, an expiry or a deleted file.",
    unrestricted=True,
)
UPKEEP = Method("upkeep", Nothing, upkeep.UpkeepDone, "Run a pass of the periodic upkeep now.", unrestricted=True)
SESSIONS = Method(
    "sessions", upkeep.Sessions, upkeep.SessionList, "Recorded sessions, with their digests.", read_only=True
)
EXPORT = Method(
    "export",
    upkeep.Transfer,
    upkeep.Exported,
    "Write a store to a new JSON Lines file.",
    unrestricted=True,
    if_missing="refuse",
)
IMPORT = Method(
    "import",
    upkeep.Transfer,
    upkeep.Imported,
    "Add what is in an export, or in CortexGraph's store.",
    unrestricted=True,
    if_missing="create",
)
MEMORY = Method(
    "memory",
    agents.MemoryCommand,
    agents.Text,
    "One command of the memory tool, on the files under `/memories`.",
    notes_folder=True,
)
MEMORY_FILES = Method(
    "memory_files",
    Nothing,
    agents.MemoryFiles,
    "Every file under `/memories`, whole.",
    read_only=True,
    unrestricted=True,
)
PROJECTS = Method("projects", agents.Projects, agents.ProjectFolders, "Which project each known or given folder is.")
RESOURCES = Method(
    "resources",
    resources.ListResources,
    resources.ResourceList,
    "The GitHub issues, pull requests and repositories that sessions mention.",
    read_only=True,
)
RESOURCE = Method(
    "resource",
    resources.GetResource,
    resources.StoredResource,
    "The stored copy of one, with its fetch time.",
    read_only=True,
)
BEFORE_FETCH = Method(
    "before_fetch",
    resources.BeforeFetch,
    resources.FetchNotice,
    "What to tell an agent that is about to fetch something that is stored.",
    read_only=True,
    urgent=True,
)
RESOURCES_TO_FETCH = Method(
    "resources_to_fetch",
    resources.ResourcesToFetch,
    resources.FetchList,
    "What a sweep should fetch, in order.",
    read_only=True,
    unrestricted=True,
)
STORE_RESOURCE = Method(
    "store_resource", resources.StoreResource, resources.ResourceKept, "Keep what came of one fetch.", unrestricted=True
)
CALL_TOOL = Method(
    "call_tool", agents.CallTool, agents.Text, "Run one of the MCP tools, and word its answer for a model."
)
STATUS = Method(
    "status",
    daemon.Status,
    daemon.Report,
    "Counts, state and problems.",
    read_only=True,
    urgent=True,
    unrestricted=True,
)
SETTLE = Method(
    "settle",
    Nothing,
    daemon.Settled,
    "Return once everything now on disk is indexed and, if the model can be had, embedded.",
    unrestricted=True,
)
CHECK_STORE = Method(
    "check_store", Nothing, daemon.StoreCheck, "Read all of `memd.db`, looking for damage.", read_only=True
)
DESCRIBE = Method("describe", Nothing, daemon.Description, "Every method, with its JSON Schemas.", read_only=True)
STOP = Method("stop", Nothing, daemon.Stopping, "Answer, then shut down cleanly.", urgent=True, keeps_records=True)
