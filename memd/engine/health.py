"""How the daemon is doing, and waiting until it has caught up."""

import os
import sqlite3
from collections import defaultdict
from statistics import fmean

from memd import __version__
from memd.api import daemon as api
from memd.api.base import Nothing
from memd.api.table import METHODS, schema
from memd.core.lifecycle import decay
from memd.core.model import Problem
from memd.engine.app import App
from memd.engine.ingest import indexing
from memd.engine.ingest.documents import catch_up_documents
from memd.engine.ingest.transcripts import catch_up_transcripts
from memd.engine.recall.browse import live_notes
from memd.engine.recall.calibration import is_approximate
from memd.engine.serializers import printable, problem_views
from memd.engine.upkeep.gc import faded_for
from memd.index.search_index import Tally
from memd.state.namespace import Namespace
from memd.state.reconcile import reconcile_notes

_MOST_TAGS = 50


def status(memory: App, params: api.Status) -> api.Report:
    space = memory.space(params.namespace)
    tally = space.index.tally()
    found = [problem for problems in list(space.problems.values()) for problem in problems]
    return api.Report(
        version=__version__,
        pid=os.getpid(),
        started=memory.started,
        socket=printable(memory.socket),
        watching="watcher" not in memory.own.problems,
        brain_dir=printable(memory.paths.brain),
        data_dir=printable(memory.paths.data),
        transcripts=[printable(folder) for folder in memory.paths.transcripts],
        counts=api.Counts(
            notes=len(live_notes(space, memory.clock())),
            messages=tally.messages,
            sessions=tally.sessions,
            archived=tally.archived_messages + sum(note.archived for note in space.notes.values()),
            links=sum(len(space.linked_with(one, memory.clock())) for one in {*space.links, *space.use.links}) // 2,
            documents=tally.by_kind["document"],
            facts=tally.by_kind["fact"],
            resources=tally.by_kind["resource"],
        ),
        activity=api.Activity(*(space.use.counters[name] for name in api.Activity.__struct_fields__)),
        vitality=_vitality(memory, space),
        index=_index_state(tally),
        model=_model_state(memory),
        reranker=api.ModelState(memory.reranker.name, memory.reranker.state),
        problems=problem_views([*_model_problems(memory), *found]),
    )


def settle(memory: App, _: Nothing) -> api.Settled:
    for space in memory.every_space():
        reconcile_notes(space, memory.clock())
    catch_up_transcripts(memory)
    catch_up_documents(memory)
    memory.embedder.prepare()
    memory.embedder.get()
    for space in memory.open_spaces():
        while indexing.step(memory, space):
            memory.check_running()
        space.flush()
    memory.reranker.prepare()
    memory.check_running()  # a shutdown cuts a download short
    return api.Settled(_index_state(memory.own.index.tally()), _model_state(memory))


def check_store(memory: App, _: Nothing) -> api.StoreCheck:
    try:
        found = [fault for (fault,) in memory.own.database.scan("PRAGMA quick_check(5)")]
    except sqlite3.DatabaseError as error:
        found = [str(error)]
    memory.own.database.suspect |= found != ["ok"]  # which sets off a restore
    return api.StoreCheck([] if found == ["ok"] else found)


def describe(_: App, __: Nothing) -> api.Description:
    methods = [
        api.MethodDescription(
            method.name, method.summary, method.read_only, schema(method.params), schema(method.result)
        )
        for method in METHODS.values()
    ]
    return api.Description(__version__, methods)


def stop(memory: App, _: Nothing) -> api.Stopping:
    memory.stopping.set()
    return api.Stopping(os.getpid())


def _vitality(memory: App, space: Namespace) -> api.Vitality:
    now, strengths, by_tag = memory.clock(), [], defaultdict(list)
    for note in live_notes(space, now):
        strengths.append(strength := decay.strength(note, space.usage_of(note), now))
        for tag in note.tags if memory.projects.may_see(note.project, None) else ():
            by_tag[tag.casefold()].append(strength)
    commonest = sorted(by_tag, key=lambda tag: -len(by_tag[tag]))[:_MOST_TAGS]
    return api.Vitality(
        gc_candidates=len(faded_for(space, memory.settings.upkeep.gc_threshold, now)),
        mean_score=round(fmean(strengths or [0.0]), 4),
        mean_score_by_tag={tag: round(fmean(by_tag[tag]), 4) for tag in commonest},
        last_upkeep=memory.last_upkeep,
    )


def _index_state(tally: Tally) -> api.IndexState:
    return api.IndexState(tally.passages, tally.embedded, tally.passages - tally.embedded, tally.in_graph)


def _model_state(memory: App) -> api.ModelState:
    slot = memory.embedder
    return api.ModelState(slot.name, "loading" if slot.state == "ready" and not slot.loaded else slot.state)


def _model_problems(memory: App) -> list[Problem]:
    costs = ((memory.embedder, "recall works on words only"), (memory.reranker, "recall goes on without it"))
    approximate = "relevance was fitted for the default model and is only approximate with this one"
    return [Problem(memory.embedder.name, approximate)] * is_approximate(memory) + [
        Problem(slot.name, f"the model is unavailable, so {cost}: {slot.fault}")
        for slot, cost in costs
        if slot.state == "unavailable"
    ]
