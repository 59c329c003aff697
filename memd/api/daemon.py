"""The daemon itself."""

from typing import Annotated, Any

from memd.api.base import Cwd, Namespace, Params, Result, means
from memd.api.records import Problem
from memd.api.team import Repository


class Status(Params, frozen=True, kw_only=True):
    """The parameters of `status`."""

    namespace: Namespace = None
    cwd: Annotated[Cwd, means("A folder to look at for team notes, besides the known ones")] = None


class Counts(Result):
    """How many records of each kind there are."""

    notes: int
    messages: int
    sessions: int
    archived: int
    links: int
    documents: Annotated[int, means("Sections of documents")]
    facts: int
    resources: int


class IndexState(Result):
    """How far indexing has come."""

    passages: int
    embedded: int
    pending: Annotated[int, means("Passages that only words can find so far")]
    in_graph: Annotated[int, means("Distinct vectors in the HNSW graph")]


class ModelState(Result):
    """A model, and whether it is ready."""

    name: str
    state: Annotated[str, means("`off`, `loading`, `downloading`, `ready` or `unavailable`")]


class Activity(Result):
    """What auto-recall has done so far."""

    prompts: Annotated[int, means("Seen by auto-recall")]
    fired: Annotated[int, means("Prompts that got a block")]
    throttled: Annotated[int, means("Prompts that the cooldown held records back from")]
    characters: Annotated[int, means("Injected, briefings included")]
    reinforcements: int
    cross_domain_uses: int


class Vitality(Result):
    """How strong the notes are, and how many are fading."""

    gc_candidates: Annotated[int, means("Notes under the GC threshold")]
    mean_score: Annotated[float, means("The mean decayed strength of live notes")]
    mean_score_by_tag: Annotated[dict[str, float], means("For the 50 commonest tags")]
    last_upkeep: float


class NamedNote(Result):
    """A note's id and title."""

    id: str
    title: str


class Departures(Result):
    """What is about to leave recall, and what has in the last 14 days of use. Each list has the first 10."""

    soon: Annotated[list[NamedNote], means("Notes that GC will archive unless they are used, the next first")]
    soon_count: int
    archived: Annotated[list[NamedNote], means("Notes that it has archived, the latest first")]
    archived_count: int
    sessions_removed: Annotated[int, means("By retention, which keeps their digests and lessons")]
    near_message_limit: Annotated[bool, means("Within a tenth of `upkeep.max_messages`")]


class Report(Result, kw_only=True):
    """The result of `status`."""

    version: str
    pid: int
    started: float
    socket: str
    brain_dir: str
    data_dir: str
    transcripts: Annotated[list[str], means("The folders watched for agents' transcripts")]
    watching: Annotated[bool, means("Whether changes to files are noticed at once")]
    paused: bool
    paused_until: Annotated[float | None, means("Absent if a pause lasts until `resume`")] = None
    counts: Counts
    activity: Activity
    vitality: Vitality
    fading: Departures
    index: IndexState
    model: ModelState
    reranker: ModelState
    problems: Annotated[list[Problem], means("The first 200")]
    team: Annotated[tuple[Repository, ...], means("The repositories that offer team notes, or were accepted")] = ()


class Settle(Params, frozen=True, kw_only=True):
    """The parameters of `settle`."""

    embedded: Annotated[bool, means("If false, return as soon as words find everything")] = True


class Settled(Result):
    """The result of `settle`."""

    index: IndexState
    model: ModelState


class StoreCheck(Result):
    """The result of `check_store`."""

    faults: Annotated[list[str], means("What SQLite found; empty if it is sound")]


class Stopping(Result):
    """The result of `stop`."""

    pid: int


class MethodDescription(Result):
    """One method, with its JSON Schemas."""

    name: str
    summary: str
    read_only: bool
    params: Annotated[dict[str, Any], means("JSON Schema")]
    result: Annotated[dict[str, Any], means("JSON Schema")]


class Description(Result):
    """The result of `describe`."""

    version: str
    methods: list[MethodDescription]
