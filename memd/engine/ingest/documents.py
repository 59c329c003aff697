"""Bring the stored sections in line with the document folders and the agents' memory. It trusts no event."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from memd import disk
from memd.core.index_keys import extract_id
from memd.core.model import Extract, Problem
from memd.core.text.sections import Section
from memd.engine.app import App
from memd.engine.ingest.agent_memory import memory_documents
from memd.engine.request import Request
from memd.engine.serializers import printable
from memd.sources.documents import find_documents, read_document
from memd.sources.workspace import in_repository
from memd.store import documents
from memd.store.database import Transaction

_SECTIONS_PER_COMMIT = 500


def catch_up_documents(app: App) -> None:
    with app.documents_lock:
        known, problems = documents.load(app.own.database), list[Problem]()
        batch, present = _Batch(app), set()
        for path, project, agent in chain(memory_documents(app), _named_documents(app, problems)):
            app.check_running()
            name = printable(path)
            if name in present:
                continue
            try:
                status = path.stat()
                seen = repr((signature := disk.signature(status), project))
                if signature is None or seen != known.get(name):
                    app.foreground.step_aside()
                    sections = _extracts(name, read_document(path), project, max(0.0, status.st_mtime))
                    batch.add(name, seen, [replace(section, type=agent) for section in sections])
                present.add(name)
            except FileNotFoundError:
                continue  # a dangling link, or gone since it was listed
            except (OSError, ValueError) as error:
                problems.append(Problem(str(path), f"not read: {disk.cause(error)}"))
        for name in known.keys() - present:
            batch.add(name, None, [])
        batch.commit()
        app.own.report("documents", problems)


def _named_documents(app: App, problems: list[Problem]) -> Iterator[tuple[Path, str, str]]:
    """Each file in `sources.documents`, with its project's label. It is no agent's memory."""
    project_of = cache(partial(_project_of, app))
    for path in (path for root in app.paths.documents for path in find_documents(root, problems)):
        if (project := project_of(path.parent)) is not None:
            yield path, project, ""


def _project_of(app: App, folder: Path) -> str | None:
    """A folder's project: its repository's, or global; None if its documents aren't to be read."""
    among_notes = Path(os.path.realpath(folder)).is_relative_to(os.path.realpath(app.paths.brain))
    here = app.projects.resolve(None, str(folder), record=False)
    if among_notes or here is None or not app.projects.records(here):
        return None
    if not (in_repository(str(folder)) or app.projects.isolated(here.label)):
        return ""
    return (app.projects.resolve(None, str(folder)) or here).label


def _extracts(name: str, sections: list[Section], project: str, modified: float) -> list[Extract]:
    """Sections as records. An id comes from the section's place, so that an edit doesn't make a new record."""
    found, repeats = [], Counter[str]()
    for headings, text in sections:
        title = " > ".join(headings)
        repeats[title] += 1
        section_id = extract_id("document", name, title, str(repeats[title]))
        found.append(
            Extract(id=section_id, kind="document", source=name, title=title, text=text, project=project, time=modified)
        )
    return found


@dataclass
class _Batch:
    app: App
    files: dict[str, str | None] = field(default_factory=dict)
    sections: list[Extract] = field(default_factory=list)

    def add(self, name: str, seen: str | None, sections: list[Extract]) -> None:
        self.files[name] = seen
        self.sections += sections
        if len(self.sections) + len(self.files) >= _SECTIONS_PER_COMMIT:
            self.commit()

    def commit(self) -> None:
        namespace, names = self.app.own, list(self.files)
        if not names:
            return
        with namespace.write(scan=False) as writer:
            held = Request.unrestricted(self.app, namespace).viewer.extracts_of(names)
            since = {(old.id, old.text): old.time for old in held}
            forgotten = documents.forgotten(namespace.database) | {old.id for old in held if old.archived}
            sections = [
                replace(new, time=since.get((new.id, new.text), new.time), archived=new.id in forgotten)
                for new in self.sections
            ]

            def also(write: Transaction) -> None:
                documents.save(write, self.files)
                documents.save_forgotten(write, forgotten.difference(new.id for new in sections))

            writer.replace_extracts(names, sections, also)
        self.files, self.sections = {}, []
