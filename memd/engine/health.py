"""The daemon's state: `status`, `settle`, `describe` and `stop`."""

import os
from collections import defaultdict
from statistics import fmean

from msgspec.structs import asdict

from memd import __version__
from memd.api import daemon as api
from memd.api import methods
from memd.api.base import Nothing
from memd.api.table import METHODS, schema
from memd.core.lifecycle import decay
from memd.core.model import Note, Problem
from memd.engine.app import App
from memd.engine.handlers import Request, handles
from memd.engine.ingest import indexing
from memd.engine.ingest.documents import catch_up_documents
from memd.engine.ingest.transcripts import catch_up_transcripts, read_known_files
from memd.engine.pausing import pause_state
from memd.engine.recall.calibration import is_approximate
from memd.engine.serializers import printable, problem_views
from memd.engine.settings_in_force import config_problems
from memd.engine.team.accepting import repositories
from memd.engine.team.following import catch_up_team_notes
from memd.engine.upkeep import fading
from memd.engine.upkeep.gc import faded_for, soon_archived
from memd.engine.upkeep.store_monitor import close_idle_namespaces
from memd.index.search_index import Tally
from memd.state.namespace import Namespace

_MOST_TAGS, _MOST_NAMED = 50, 10
_NEAR = 0.9  # of a limit


@handles(methods.STATUS)
def status(request: Request, params: api.Status) -> api.Report:
    app, namespace, viewer = request.app, request.namespace, request.viewer
    if namespace is not app.own:  # it may have been opened just now, and its saved vectors count as embedded
        namespace.indexer.catch_up(app.embedder.loaded, most=0, patience=0.5)
    tally = namespace.index.tally()
    found = [problem for problems in list(request.namespace.problems.values()) for problem in problems]
    unmatched = app.projects.unmatched(Request.unrestricted(app, app.own).viewer.labels())
    return api.Report(
        version=__version__,
        pid=os.getpid(),
        started=app.started,
        socket=printable(app.socket),
        watching="watcher" not in app.own.problems,
        brain_dir=printable(app.paths.brain),
        data_dir=printable(app.paths.data),
        transcripts=[printable(folder) for folder in app.paths.transcripts],
        **asdict(pause_state(request)),
        counts=api.Counts(
            notes=len(request.viewer.live_notes()),
            messages=tally.messages,
            sessions=tally.sessions,
            archived=tally.archived_messages + sum(note.archived for note in request.viewer.notes()),
            links=viewer.link_count(),
            documents=tally.by_kind["document"],
            facts=tally.by_kind["fact"],
            resources=tally.by_kind["resource"],
        ),
        activity=api.Activity(*(request.usage.counters[name] for name in api.Activity.__struct_fields__)),
        vitality=_vitality(request),
        fading=_departures(request, tally),
        index=_index_state(tally),
        model=_model_state(app),
        reranker=api.ModelState(app.reranker.name, app.reranker.state),
        team=tuple(repositories(app, params.cwd)) if namespace is app.own else (),
        problems=problem_views([*config_problems(app), *_model_problems(app), *unmatched, *found]),
    )


@handles(methods.SETTLE)
def settle(request: Request, params: api.Settle) -> api.Settled:
    app = request.app
    app.own.rescan()
    catch_up_transcripts(app)
    catch_up_documents(app)
    catch_up_team_notes(app)
    if params.embedded:
        app.embedder.prepare()
        app.embedder.get()
        _embed_everything(app, app.own)
    for folder in app.registry.on_disk():
        with app.registry.lease(folder, keep_open=False) as namespace:
            namespace.rescan()
            read_known_files(app, namespace, only_outdated=True)
            if params.embedded:
                _embed_everything(app, namespace)
        close_idle_namespaces(app)
        app.check_running()
    if params.embedded:
        app.reranker.prepare()
        app.working_trees.wait()
        app.check_running()  # a shutdown cuts a download short
    return api.Settled(_index_state(app.own.index.tally()), _model_state(app))


def _embed_everything(app: App, namespace: Namespace) -> None:
    while indexing.step(app, namespace):
        app.check_running()
    namespace.flush()


@handles(methods.CHECK_STORE)
def check_store(request: Request, _: Nothing) -> api.StoreCheck:
    return api.StoreCheck(request.database.check())


@handles(methods.DESCRIBE)
def describe(_: Request, __: Nothing) -> api.Description:
    described = [
        api.MethodDescription(
            method.name, method.summary, method.read_only, schema(method.params), schema(method.result)
        )
        for method in METHODS.values()
    ]
    return api.Description(__version__, described)


@handles(methods.STOP)
def stop(request: Request, _: Nothing) -> api.Stopping:
    request.app.stopping.set()
    return api.Stopping(os.getpid())


def _departures(request: Request, tally: Tally) -> api.Departures:
    soon, archived, shared = soon_archived(request), fading.lately_archived(request), request.viewer.within(None)

    def named(notes: list[Note]) -> list[api.NamedNote]:
        return [api.NamedNote(note.id, note.title) for note in notes if shared.sees(note.project)][:_MOST_NAMED]

    near = 0 < _NEAR * request.settings.upkeep.max_messages <= tally.messages + tally.archived_messages
    removed = fading.sessions_lately_removed(request)
    return api.Departures(named(soon), len(soon), named(archived), len(archived), removed, near)


def _vitality(request: Request) -> api.Vitality:
    now, strengths, by_tag, shared = request.now, [], defaultdict(list), request.viewer.within(None)
    for note in request.viewer.live_notes():
        strengths.append(strength := decay.strength(note, request.usage.of(note), now))
        for tag in note.tags if shared.sees(note.project) else ():
            by_tag[tag.casefold()].append(strength)
    commonest = sorted(by_tag, key=lambda tag: -len(by_tag[tag]))[:_MOST_TAGS]
    return api.Vitality(
        gc_candidates=len(faded_for(request, request.settings.upkeep.gc_threshold)),
        mean_score=round(fmean(strengths or [0.0]), 4),
        mean_score_by_tag={tag: round(fmean(by_tag[tag]), 4) for tag in commonest},
        last_upkeep=request.app.last_upkeep,
    )


def _index_state(tally: Tally) -> api.IndexState:
    return api.IndexState(tally.passages, tally.embedded, tally.passages - tally.embedded, tally.in_graph)


def _model_state(app: App) -> api.ModelState:
    slot = app.embedder
    return api.ModelState(slot.name, "loading" if slot.state == "ready" and not slot.loaded else slot.state)


def _model_problems(app: App) -> list[Problem]:
    costs = ((app.embedder, "recall works on words only"), (app.reranker, "recall goes on without it"))
    approximate = "relevance was fitted for the default model and is only approximate with this one"
    stand_in = "the cache has another revision than memd was fitted on, so relevance is only approximate; "
    stand_in += "memd fetches the right one when it can, and uses it from its next start"
    unfitted = [Problem(slot.name, stand_in) for slot, _ in costs if slot.is_other_revision]
    if is_approximate(app) and not app.embedder.is_other_revision:
        unfitted.append(Problem(app.embedder.name, approximate))
    return unfitted + [
        Problem(slot.name, f"the model is unavailable, so {cost}: {slot.fault}")
        for slot, cost in costs
        if slot.state == "unavailable"
    ]
