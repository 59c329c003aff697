"""Bring the stored sections in line with the document folders and the agents' memory. It trusts no event."""

import os
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from memd import disk
from memd.core.errors import MemdError
from memd.core.index_keys import extract_id
from memd.core.model import Extract, Problem
from memd.core.text import obsidian
from memd.core.wikilinks import Linkable, linked_pairs
from memd.engine.app import App
from memd.engine.ingest.agent_memory import memory_documents
from memd.engine.request import Request
from memd.engine.serializers import printable
from memd.sources.brain.links import add_stated
from memd.sources.documents import Document, find_documents, read_document
from memd.sources.git_ignore import ignored_files
from memd.sources.vaults import read_layout
from memd.sources.workspace import in_repository
from memd.store import documents
from memd.store.database import Transaction

_SECTIONS_PER_COMMIT = 500
_READER = 2  # raised when a file would be read differently, so that all are read again


def catch_up_documents(app: App) -> None:
    with app.documents_lock:
        known, problems = documents.load(app.own.database), list[Problem]()
        batch, present = _Batch(app), set()
        memories = ((path, project, agent, False) for path, project, agent in memory_documents(app))
        for path, project, agent, on_request in chain(memories, _named_documents(app, known, problems)):
            app.check_running()
            name = printable(path)
            if name in present:
                continue
            try:
                status = path.stat()
                seen = repr((signature := disk.signature(status), project, on_request, _READER))
                if signature is None or seen != known.get(name):
                    app.foreground.step_aside()
                    sections = _extracts(name, read_document(path), project, max(0.0, status.st_mtime))
                    batch.add(name, seen, [replace(one, type=agent, on_request=on_request) for one in sections])
                present.add(name)
            except FileNotFoundError:
                continue  # a dangling link, or gone since it was listed
            except (OSError, ValueError) as error:
                problems.append(Problem(str(path), f"not read: {disk.cause(error)}"))
        for name in known.keys() - present:
            batch.add(name, None, [])
        batch.commit()
        if app.own.section_links is None:
            links = _section_links(app)
            with app.own.write(scan=False) as writer:
                writer.set_section_links(links)
        app.own.report("documents", problems)


def _named_documents(
    app: App, known: Collection[str], problems: list[Problem]
) -> Iterator[tuple[Path, str, str, bool]]:
    """Each file in `sources.documents`, with its project's label, no agent, and whether it is only for requests."""
    project_of = cache(partial(_project_of, app))
    for root in app.paths.documents:
        paths = list(find_documents(root, problems))
        try:
            left_out = ignored_files(root, paths)
        except MemdError as error:
            problems.append(Problem(str(root), f"new files aren't read until git says which it ignores: {error}"))
            left_out = {path for path in paths if printable(path) not in known}
        below = {path: path.relative_to(root) for path in paths if path not in left_out}
        folders = {
            str(folder) for parent in {one.parent for one in below.values()} for folder in (parent, *parent.parents)
        }
        layout = read_layout(root, app.folder_rules, folders, problems)
        for path, relative in below.items():
            use = layout.use_of(str(relative))
            if use != "excluded" and (project := project_of(path.parent)) is not None:
                yield path, project, "", use == "on-request"


def _section_links(app: App) -> dict[str, dict[str, float]]:
    """The wikilinks between sections. None leads out of its documents folder."""
    links: dict[str, dict[str, float]] = {}
    outlines = Request.unrestricted(app, app.own).viewer.section_outlines()
    sections = sorted(outlines, key=lambda section: not section.opens_file)
    for root in app.paths.documents:
        inside = (one for one in sections if one.source.startswith(f"{printable(root)}/"))
        ends = [Linkable(one.id, one.source, one.title.rpartition(" > ")[2], one.names, one.links) for one in inside]
        add_stated(links, linked_pairs(ends))
    return links


def _project_of(app: App, folder: Path) -> str | None:
    """A folder's project: its repository's, or global; None if its documents aren't to be read."""
    among_notes = Path(os.path.realpath(folder)).is_relative_to(os.path.realpath(app.paths.brain))
    here = app.projects.resolve(None, str(folder), record=False)
    if among_notes or here is None or not app.projects.records(here):
        return None
    if not (in_repository(str(folder)) or app.projects.isolated(here.label)):
        return ""
    return (app.projects.resolve(None, str(folder)) or here).label


def _extracts(name: str, document: Document, project: str, modified: float) -> list[Extract]:
    """Sections as records. An id comes from the section's place, so that an edit doesn't make a new record."""
    found: list[Extract] = []
    repeats = Counter[str]()
    for headings, text in document.sections:
        title = " > ".join(headings)
        repeats[title] += 1
        section_id = extract_id("document", name, title, str(repeats[title]))
        section = Extract(
            id=section_id, kind="document", source=name, title=title, text=text, project=project, time=modified
        )
        if document.markdown:
            tags = obsidian.distinct_labels([*document.tags, *obsidian.tags_in(text)])
            section = replace(section, tags=tags, links=(*obsidian.links_in(text), *(() if found else document.links)))
        found.append(replace(section, names=document.names, opens_file=not found))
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
            writer.set_section_links(None)
        self.files, self.sections = {}, []
