"""The methods, a constant each. A handler names its method with `@handles`, and mypy checks their types agree."""

from typing import Generic, NamedTuple, TypeVar

from memd.api import (
    agents,
    conversation,
    daemon,
    editing,
    erasing,
    fixes,
    history,
    knowledge,
    lessons,
    overview,
    pausing,
    records,
    resources,
    secrets,
    team,
    turns,
    upkeep,
)
from memd.api.base import Nothing, Params, Result

P = TypeVar("P", bound=Params)
R = TypeVar("R", bound=Result)


READ_ONLY = 1
KEEPS_RECORDS = 2  # it writes, but no record, so it leaves nothing to index
URGENT = 4  # someone waits for it: background work steps aside, and slow calls can't delay it
UNRESTRICTED = 8  # it sees what its caller does, which for the user is all. Others see from `project` or `cwd`
RECORDS_FOLDER = 16  # a project's folder that it sees for the first time becomes known
CREATES, NEEDS_NAMESPACE = 32, 64  # a missing namespace is made, or refused. Others find it empty


class Method(NamedTuple, Generic[P, R]):
    """One method: its types, and the flags that say how the daemon runs it."""

    name: str
    params: type[P]
    result: type[R]
    summary: str
    flags: int = 0

    @property
    def read_only(self) -> bool:
        return bool(self.flags & READ_ONLY)


REMEMBER = Method(
    "remember",
    records.Remember,
    records.Remembered,
    "Keep a note. The reply means that it is on disk.",
    UNRESTRICTED | CREATES,
)
RECALL = Method(
    "recall",
    records.Recall,
    records.Recalled,
    "The best matches for a query, even weak ones, each with its relevance. Reinforces nothing.",
    READ_ONLY | URGENT,
)
FACT_SEARCH = Method(
    "fact_search",
    records.FactSearch,
    records.Recalled,
    "Only what the user stated or kept, and only what likely fits.",
    READ_ONLY | URGENT,
)
GET = Method("get", records.Get, records.WholeRecord, "One record, whole.", READ_ONLY | URGENT | UNRESTRICTED)
LIST = Method("list", records.List, records.Listed, "Notes, or other kinds of record, newest first.", READ_ONLY)
ENTITIES = Method("entities", knowledge.Entities, knowledge.EntityList, "What messages name, and how often.", READ_ONLY)
GRAPH = Method(
    "graph", knowledge.Graph, knowledge.Neighbourhood, "What lies around a record or entity.", READ_ONLY | UNRESTRICTED
)
PROMOTE = Method("promote", knowledge.Promote, records.Remembered, "Keep a stated fact as a note.", UNRESTRICTED)
LESSONS = Method("lessons", lessons.Lessons, lessons.LessonList, "What the user has taught, repeats as one.", READ_ONLY)
DROP_LESSON = Method(
    "drop_lesson",
    lessons.DropLesson,
    lessons.LessonDropped,
    "Drop a lesson and its repeats, or undo that.",
    UNRESTRICTED,
)
FORGET = Method(
    "forget",
    records.Forget,
    records.Forgotten,
    "Archive a record, a session or a project, or erase it for good.",
    UNRESTRICTED,
)
ERASE_TEXT = Method(
    "erase_text",
    erasing.EraseText,
    erasing.ErasedText,
    "Erase one string from everything that memd holds, and keep it out.",
    UNRESTRICTED | NEEDS_NAMESPACE,
)
FIND_SECRETS = Method(
    "find_secrets",
    secrets.FindSecrets,
    secrets.FoundSecrets,
    "Scan what is stored for credentials, with the current rules.",
    READ_ONLY | UNRESTRICTED,
)
INGEST = Method(
    "ingest",
    records.Ingest,
    records.Ingested,
    "Read transcripts and session files. What was read before adds nothing.",
    UNRESTRICTED | CREATES,
)
AUTO_RECALL = Method(
    "auto_recall",
    conversation.AutoRecall,
    conversation.AutoRecalled,
    "What to add to a prompt, if anything is relevant enough.",
    URGENT | RECORDS_FOLDER | KEEPS_RECORDS,
)
COMMAND_FAILED = Method(
    "command_failed",
    fixes.CommandFailed,
    fixes.EarlierFix,
    "What fixed a command's error the last time that it came up, if anything did.",
    URGENT | KEEPS_RECORDS,
)
HOLD_PROMPT = Method(
    "hold_prompt",
    conversation.HoldPrompt,
    conversation.Done,
    "Keep a prompt in memory for `recall_held`, where an agent takes no text with a prompt.",
    URGENT | KEEPS_RECORDS,
)
RECALL_HELD = Method(
    "recall_held",
    conversation.RecallHeld,
    conversation.HeldContext,
    "What `auto_recall` gives for the held prompt, once; first the briefing, if the session has had none.",
    URGENT | KEEPS_RECORDS | RECORDS_FOLDER,
)
SESSION_START = Method(
    "session_start",
    conversation.SessionStart,
    conversation.Briefing,
    "The briefing for a session.",
    URGENT | RECORDS_FOLDER | KEEPS_RECORDS,
)
TURN_END = Method(
    "turn_end", conversation.TurnEnd, conversation.Done, "The agent has finished a reply.", URGENT | KEEPS_RECORDS
)
SESSION_COMPACT = Method(
    "session_compact",
    conversation.OfSession,
    conversation.Done,
    "The agent has compacted its context, so it no longer holds what it was given.",
    URGENT | KEEPS_RECORDS,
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
    READ_ONLY,
)
MARK_UNHELPFUL = Method(
    "mark_unhelpful",
    conversation.MarkUnhelpful,
    conversation.Marked,
    "Make a record come up less for prompts like one that it came up for.",
    UNRESTRICTED,
)
MARK_OUTDATED = Method(
    "mark_outdated", turns.MarkOutdated, turns.MarkedOutdated, "Mark a turn as wrong or no longer true.", UNRESTRICTED
)
GET_RULES = Method(
    "get_rules", conversation.GetRules, conversation.Rules, "The user's rules, global and of this project.", READ_ONLY
)
GET_PERSONA = Method(
    "get_persona",
    conversation.GetPersona,
    conversation.Persona,
    "The user's voice and traits, or who a colleague is and their traits.",
    READ_ONLY,
)
GET_TOPIC = Method("get_topic", conversation.GetTopic, conversation.Topic, "A topic, with its notes.", READ_ONLY)
UPDATE = Method("update", editing.Update, editing.Updated, "Change a note.", UNRESTRICTED)
HISTORY = Method("history", editing.OfNote, editing.History, "A note's versions.", READ_ONLY | UNRESTRICTED)
REVERT = Method(
    "revert",
    editing.Revert,
    editing.Updated,
    "Give a note an earlier title, text and tags, as a new version.",
    UNRESTRICTED,
)
CONTEST = Method(
    "contest", editing.Contest, editing.Contests, "Mark a note, or two that conflict, as contested.", UNRESTRICTED
)
RESOLVE = Method(
    "resolve", editing.Resolve, editing.Contests, "Settle a contest, and list those that are left.", UNRESTRICTED
)
OBSERVE_MEMORY_USAGE = Method(
    "observe_memory_usage", upkeep.Observe, upkeep.Observed, "Reinforce records that were of use.", UNRESTRICTED
)
REVIEW = Method("review", upkeep.Review, upkeep.Reviewed, "The notes that are about to fade.", READ_ONLY)
GC = Method("gc", upkeep.Gc, upkeep.Collected, "Archive the notes that have faded for long enough.", UNRESTRICTED)
SUMMARIZE = Method(
    "summarize",
    upkeep.Summarize,
    upkeep.Summarized,
    "Combine the oldest notes of one project, up to 20, into a summary.",
    UNRESTRICTED,
)
RESTORE = Method(
    "restore",
    upkeep.Restore,
    upkeep.Restored,
    "Undo an archiving, a summary, a supersession, an expiry or a deleted file.",
    UNRESTRICTED,
)
UPKEEP = Method("upkeep", Nothing, upkeep.UpkeepDone, "Run a pass of the periodic upkeep now.", UNRESTRICTED)
SESSIONS = Method(
    "sessions", history.Sessions, history.SessionList, "Recorded sessions, with their digests and turns.", READ_ONLY
)
TURNS = Method("turns", turns.Turns, turns.TurnPage, "One session's turns, whole, by the page.", READ_ONLY)
OVERVIEW = Method(
    "overview",
    overview.Overview,
    overview.Overviewed,
    "The projects and their last weeks, or one with its hand-over.",
    READ_ONLY,
)
BLAME = Method("blame", history.Blame, history.Blamed, "The turns that changed a file or a line.", READ_ONLY)
EXPORT = Method(
    "export",
    upkeep.Transfer,
    upkeep.Exported,
    "Write a store, or one project, to a new JSON Lines file.",
    UNRESTRICTED | NEEDS_NAMESPACE,
)
IMPORT = Method(
    "import",
    upkeep.Transfer,
    upkeep.Imported,
    "Add what is in an export, in another tool's memory, or in CLAUDE.md or AGENTS.md.",
    UNRESTRICTED | CREATES,
)
SHARE = Method(
    "share", team.Share, team.Shared, "Write a note or lesson into its repository's `.memd` folder.", UNRESTRICTED
)
TEAM = Method("team", team.Team, team.Repositories, "The repositories that offer team notes.", READ_ONLY | UNRESTRICTED)
ACCEPT_TEAM = Method(
    "accept_team", team.AcceptTeam, team.Repository, "Follow a repository's team notes, or stop.", UNRESTRICTED
)
MEMORY = Method(
    "memory",
    agents.MemoryCommand,
    agents.Text,
    "One command of the memory tool, on the files under `/memories`.",
    RECORDS_FOLDER,
)
MEMORY_FILES = Method(
    "memory_files", Nothing, agents.MemoryFiles, "Every file under `/memories`, whole.", READ_ONLY | UNRESTRICTED
)
PROJECTS = Method("projects", agents.Projects, agents.ProjectFolders, "Which project each known or given folder is.")
RESOURCES = Method(
    "resources",
    resources.ListResources,
    resources.ResourceList,
    "The GitHub issues, pull requests and repositories that sessions mention.",
    READ_ONLY,
)
RESOURCE = Method(
    "resource",
    resources.GetResource,
    resources.StoredResource,
    "The stored copy of one, with its fetch time.",
    READ_ONLY,
)
BEFORE_FETCH = Method(
    "before_fetch",
    resources.BeforeFetch,
    resources.FetchNotice,
    "What to tell an agent that is about to fetch something that is stored.",
    READ_ONLY | URGENT,
)
RESOURCES_TO_FETCH = Method(
    "resources_to_fetch",
    resources.ResourcesToFetch,
    resources.FetchList,
    "What a sweep should fetch, in order.",
    READ_ONLY | UNRESTRICTED,
)
STORE_RESOURCE = Method(
    "store_resource", resources.StoreResource, resources.ResourceKept, "Keep what came of one fetch.", UNRESTRICTED
)
CALL_TOOL = Method(
    "call_tool", agents.CallTool, agents.Text, "Run one of the MCP tools, and word its answer for a model."
)
STATUS = Method(
    "status", daemon.Status, daemon.Report, "Counts, state and problems.", READ_ONLY | URGENT | UNRESTRICTED
)
SETTINGS = Method(
    "settings",
    Nothing,
    overview.SettingsInForce,
    "The settings in force, and those that wait for a restart.",
    READ_ONLY,
)
REVISION = Method("revision", Nothing, overview.Revision, "A cheap way to learn that something has changed.", READ_ONLY)
PAUSE = Method(
    "pause",
    pausing.Pause,
    pausing.PauseState,
    "Record no session and add nothing to prompts. What is said meanwhile is never recorded.",
    UNRESTRICTED,
)
RESUME = Method("resume", Nothing, pausing.PauseState, "End a pause.", UNRESTRICTED)
SETTLE = Method(
    "settle",
    daemon.Settle,
    daemon.Settled,
    "Return once everything now on disk is indexed and, if the model can be had, embedded.",
    UNRESTRICTED,
)
CHECK_STORE = Method("check_store", Nothing, daemon.StoreCheck, "Read all of `memd.db`, looking for damage.", READ_ONLY)
DESCRIBE = Method("describe", Nothing, daemon.Description, "Every method, with its JSON Schemas.", READ_ONLY)
STOP = Method("stop", Nothing, daemon.Stopping, "Answer, then shut down cleanly.", URGENT | KEEPS_RECORDS)
