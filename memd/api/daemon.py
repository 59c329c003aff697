"""The daemon itself."""

from typing import Annotated, Any

from memd.api.base import Namespace, Params, Result, means
from memd.api.records import Problem


class Status(Params, frozen=True, kw_only=True):
    namespace: Namespace = None


class Counts(Result):
    notes: int
    messages: int
    sessions: int
    archived: int
    links: int


class IndexState(Result):
    passages: int
    embedded: int
    pending: Annotated[int, means("Passages that only words can find so far")]
    in_graph: Annotated[int, means("Distinct vectors in the HNSW graph")]


class ModelState(Result):
    name: str
    state: Annotated[str, means("`off`, `loading`, `downloading`, `ready` or `unavailable`")]


class Report(Result, kw_only=True):
    version: str
    pid: int
    started: float
    brain_dir: str
    data_dir: str
    transcripts: Annotated[list[str], means("The folders watched for agents' transcripts")]
    counts: Counts
    index: IndexState
    model: ModelState
    reranker: ModelState
    problems: Annotated[list[Problem], means("The first 200")]


class Settled(Result):
    index: IndexState
    model: ModelState


class Stopping(Result):
    pid: int


class MethodDescription(Result):
    name: str
    summary: str
    read_only: bool
    params: Annotated[dict[str, Any], means("JSON Schema")]
    result: Annotated[dict[str, Any], means("JSON Schema")]


class Description(Result):
    version: str
    methods: list[MethodDescription]
