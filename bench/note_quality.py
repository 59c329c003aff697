"""Auto-recall on the model-labelled notes, in small stores, and on everything in a large one."""

from bench import stores, suites
from bench.daemon import WORDS_ONLY, Daemon
from bench.measures import add_auto_recall, add_ranking, auto_recall, limit_for, surfaced
from bench.quality import TARGETS
from bench.report import Scores
from memd.config import MULTILINGUAL_MODEL

_STORE_SIZES = (3, 15)


def in_small_stores(_, work):
    for variant, variables in (("", {}), (", on words only", WORDS_ONLY)):
        scores = Scores()
        for size in _STORE_SIZES:
            with Daemon(work / "notes", cold=True, **variables) as daemon:
                _measure_stores_of(size, scores, daemon)
        yield scores.table(f"Model-labelled notes{variant}")


def in_other_languages(_, work):
    multilingual = {"MEMD_MODEL_EMBEDDING": MULTILINGUAL_MODEL}
    for variant, variables in (("the default model", {}), ("the multilingual model", multilingual)):
        scores = Scores()
        with Daemon(work / "notes", cold=True, **variables) as daemon:
            for language, notes, unrelated, fit in suites.note_languages():
                kept = _remember(daemon, notes, language)
                for kind in "same_words", "other_words":
                    _add_right(scores, f"right, {kind.replace('_', ' ')}", daemon, kept, language, fit, kind)
                english = [prompt["query"] for prompt in suites.generic_prompts()[::4]]
                for measure, prompts in ("false, unrelated", unrelated), ("false, unrelated in English", english):
                    for prompt in prompts:
                        scores.add(measure, fit, bool(auto_recall(daemon, prompt, language, dry_run=True)["context"]))
                _purge(daemon, kept)
        yield scores.table(f"Model-labelled notes in other languages, with {variant}")


def in_large_store(corpora, work):
    code, scores = suites.code_corpus(corpora), Scores()
    with stores.filled(work, code.files, stores.LARGE) as daemon:
        for query in code.queries:
            found = daemon.call("recall", query=query["query"], limit=limit_for(query), project=stores.PROJECT)
            add_ranking(scores, code.suite, query, found["hits"])
        add_auto_recall(scores, daemon, code, stores.PROJECT)

        kept = [(_remember(daemon, notes, stores.PROJECT), fit) for _, notes, fit in suites.note_projects()]
        for notes, fit in kept:
            _add_right(scores, "notes right", daemon, notes, stores.PROJECT, fit)
        for prompt in suites.generic_prompts():
            answer = auto_recall(daemon, prompt["query"], stores.PROJECT, dry_run=True)
            has_note = any(hit["kind"] != "message" for hit in surfaced(answer))
            scores.add("false, generic prompts: a note", prompt["fit"], has_note)
            scores.add("false, generic prompts: anything", prompt["fit"], bool(answer["context"]))
    targets = {measure: target for measure, target in TARGETS.items() if measure.startswith("false")}
    yield scores.table(f"Quality among {stores.LARGE:,} passages", targets)


def _measure_stores_of(size, scores, daemon):
    """Purging rebuilds the index, so each store's word statistics are its own, without a daemon for each."""
    generic = suites.generic_prompts()
    for project, notes, fit in suites.note_projects():
        groups = [notes[at : at + size] for at in range(0, len(notes), size)]
        for at, group in enumerate(groups):
            kept = _remember(daemon, group, project)
            _add_right(scores, f"{size} notes: right", daemon, kept, project, fit)
            _add_right(scores, f"{size} notes: right, same words", daemon, kept, project, fit, "same_words")
            for prompt in (prompt for note in group for prompt in note["near_miss"]):
                answer = auto_recall(daemon, prompt, project, dry_run=True)
                scores.add(f"{size} notes: false, near miss", fit, bool(answer["context"]))
            for prompt in generic[at :: len(groups)]:  # a project's stores share them out
                answer = auto_recall(daemon, prompt["query"], project, dry_run=True)
                scores.add(f"{size} notes: false, unrelated", prompt["fit"], bool(answer["context"]))
            _purge(daemon, kept)


def _purge(daemon, note_ids):
    for note_id in note_ids:
        daemon.call("forget", id=note_id, purge=True)
    daemon.settle()


def _remember(daemon, notes, project):
    kept = {daemon.call("remember", text=note["text"], project=project)["id"]: note for note in notes}
    daemon.settle()
    return kept


def _add_right(scores, measure, daemon, notes, project, fit, kind="related"):
    for note_id, note in notes.items():
        for prompt in note[kind]:
            hits = surfaced(auto_recall(daemon, prompt, project, dry_run=True))
            scores.add(measure, fit, any(note_id in (hit["id"], *hit.get("duplicates", ())) for hit in hits))
