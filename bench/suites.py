"""Read the suites, and say which part of them the judge was fitted on."""

import json
from collections import Counter
from pathlib import Path
from typing import NamedTuple

_FIT_CHAT_CORPORA = {"26", "41", "43"}
_NOTES = Path(__file__).with_name("notes")


class Corpus(NamedTuple):
    """One body of transcripts from a suite, with its queries."""

    suite: str
    name: str
    files: list
    own_project: str  # empty if the files name none
    queries: list
    unrelated: list

    @property
    def project(self):
        return self.own_project or self.suite

    def ingest(self, daemon, files=None):
        daemon.ingest(files or self.files, None if self.own_project else self.project)
        daemon.settle()


class History(NamedTuple):
    """One person's sessions in one project, with each prompt that they typed, labelled."""

    name: str
    files: list
    prompts: list


def histories(corpora):
    """Those in the `history` folder beside the other suites."""
    folders = sorted(corpora[0].files[0].parents[3].glob("history/*/prompts.jsonl"))
    if not folders:
        raise SystemExit("this part of the benchmark needs a `history` suite")
    return [
        History(path.parent.name, sorted(path.with_name("sessions").iterdir()), read_lines(path)) for path in folders
    ]


def load(root):
    return [_corpus(path.parent) for path in sorted(root.glob("*/*/queries.jsonl"))]


def code_corpus(corpora):
    """The one that the speed measures and the large stores use."""
    for corpus in corpora:
        if corpus.suite == "code":
            return corpus
    raise SystemExit("this part of the benchmark needs a `code` suite")


def note_projects():
    """Each project's name, its notes, and whether it is in the fit part."""
    paths = [path for path in sorted(_NOTES.glob("*.jsonl")) if path.stem != "unrelated"]
    return [(path.stem, read_lines(path), at % 2 == 0) for at, path in enumerate(paths)]


def note_languages():
    """Each language's code, its notes, its unrelated prompts, and whether it is in the fit part."""
    for at, path in enumerate(sorted((_NOTES / "languages").glob("*.jsonl"))):
        rows = read_lines(path)
        notes, unrelated = [row for row in rows if "text" in row], [row["query"] for row in rows if "query" in row]
        yield path.stem, notes, unrelated, at % 2 == 0


def generic_prompts():
    return _halved(read_lines(_NOTES / "unrelated.jsonl"))


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def _corpus(folder):
    suite = folder.parent.name
    files = sorted((folder / "sessions").rglob("*.jsonl"))
    queries = _halved(read_lines(folder / "queries.jsonl"))
    if suite == "chat":
        queries = [query | {"fit": folder.name in _FIT_CHAT_CORPORA} for query in queries]
    unrelated = read_lines(path) if (path := folder / "unrelated.jsonl").exists() else []
    kinds = dict.fromkeys(prompt["kind"] for prompt in unrelated)
    unrelated = [prompt for kind in kinds for prompt in _halved([one for one in unrelated if one["kind"] == kind])]
    projects = Counter(line.get("project", "") for file in files[:20] for line in read_lines(file)[:1])
    return Corpus(suite, folder.name, files, projects.most_common(1)[0][0], queries, unrelated)


def _halved(queries):
    return [query | {"fit": at % 2 == 0} for at, query in enumerate(queries)]
