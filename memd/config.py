"""Settings: defaults, then `config.toml`, then the environment. A bad one is named, with its source."""

import difflib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import fields

from memd.config_file import read_tables
from memd.core.errors import MemdError
from memd_client import locations

Chance = Annotated[float, Meta(ge=0, le=1)]
LaneSize = Annotated[int, Meta(ge=0, le=500)]
Mode = Literal["silent", "subtle", "interactive", "pointer"]
MaxResults = Annotated[int, Meta(ge=1, le=40)]
Interval = Annotated[float, Meta(ge=0, le=86_400)]
Place = Annotated[str, Meta(min_length=1)]  # an empty path would be the folder that the daemon started in
MaxChars = Annotated[int, Meta(ge=400, le=200_000)]


class Sources(Struct, frozen=True):
    """`[sources]`: the folders that memd reads."""

    brain_dir: Place = "~/.brain"
    transcripts: tuple[Place, ...] = ()
    documents: tuple[Place, ...] = ()
    agent_memory: bool = True
    excluded_paths: tuple[str, ...] = ()
    on_request_paths: tuple[Place, ...] = ()
    daily_notes: Literal["injected", "on-request", "excluded"] = "on-request"
    rescan_interval: Annotated[float, Meta(ge=0.1, le=86_400)] = 60


MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Model(Struct, frozen=True):
    """`[model]`: the embedding and reranking models."""

    embedding: str = "Xenova/all-MiniLM-L6-v2"
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    threads: Annotated[int, Meta(ge=1, le=64)] = 2


class Lanes(Struct, frozen=True):
    """`[lanes]`: how many candidates each lane of a search gives."""

    notes: LaneSize = 40
    meaning: LaneSize = 40
    words: LaneSize = 40
    documents: LaneSize = 20
    facts: LaneSize = 20
    entities: LaneSize = 20
    trigrams: Annotated[int, Meta(ge=0, le=20)] = 3
    trigram_floor: Chance = 0.1


class AutoRecall(Struct, frozen=True):
    """`[auto_recall]`: when and how memory is added to a prompt."""

    enabled: bool = True
    mode: Mode = "subtle"
    relevance_threshold: Chance = 0.7
    other_project_threshold: Chance = 0.95
    max_results: MaxResults = 3
    min_interval: Interval = 300
    strict_cooldown: bool = False
    max_chars: MaxChars = 8000


class Projects(Struct, frozen=True):
    """`[projects]`: the projects that are kept apart, or not recorded."""

    isolated: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()


class SessionStart(Struct, frozen=True):
    """`[session_start]`: the briefing."""

    enabled: bool = True
    resume: bool = True


class Upkeep(Struct, frozen=True):
    """`[upkeep]`: GC, summaries, retention and backups."""

    interval: Annotated[float, Meta(ge=1, le=1e7)] = 3600
    gc: bool = True
    gc_threshold: Chance = 0.05
    gc_days: Annotated[int, Meta(ge=1, le=3650)] = 14
    summarise: bool = True
    write_back: bool = True
    max_messages: Annotated[int, Meta(ge=0, le=1 << 40)] = 200_000
    message_days: Annotated[int, Meta(ge=0, le=36_500)] = 0
    backups: Annotated[int, Meta(ge=0, le=100)] = 3


class Resources(Struct, frozen=True):
    """`[resources]`: stored copies of GitHub items."""

    enabled: bool = False
    api_url: str = "https://api.github.com"
    token: str = ""


class Hook(Struct, frozen=True):
    """`[hook]`: read by `memd-hook` itself."""

    deadline_ms: Annotated[int, Meta(ge=1, le=60_000)] = 300


class Mcp(Struct, frozen=True):
    """`[mcp]`: read by `memd-mcp` itself."""

    memory_tool: bool = False


class Log(Struct, frozen=True):
    """`[log]`: the daemon's log."""

    level: Literal["debug", "info", "warning", "error"] = "info"


class Settings(Struct, frozen=True):
    """All settings, a field for each table of `config.toml`."""

    sources: Sources = Sources()
    model: Model = Model()
    lanes: Lanes = Lanes()
    auto_recall: AutoRecall = AutoRecall()
    projects: Projects = Projects()
    session_start: SessionStart = SessionStart()
    upkeep: Upkeep = Upkeep()
    resources: Resources = Resources()
    hook: Hook = Hook()
    mcp: Mcp = Mcp()
    log: Log = Log()


class Paths(Struct, frozen=True):
    """The absolute folders that the settings and the environment give."""

    data: Path
    cache: Path
    brain: Path
    transcripts: tuple[Path, ...]
    documents: tuple[Path, ...] = ()


def absolute(path: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))


def paths_for(settings: Settings) -> Paths:
    return Paths(
        data=Path(locations.data_dir()),
        cache=Path(locations.cache_dir()),
        brain=absolute(settings.sources.brain_dir),
        transcripts=tuple(map(absolute, settings.sources.transcripts)),
        documents=tuple(map(absolute, settings.sources.documents)),
    )


def variable_names(section: str, key: str) -> list[str]:
    """The environment variables that set a key; a later one wins."""
    name = f"{section}_{key}".upper()
    if name == "SOURCES_BRAIN_DIR":
        return ["BRAIN_DIR"]
    return [name, f"MEMD_{name}"] if section == "auto_recall" else [f"MEMD_{name}"]


def load_settings(file: Path, environ: Mapping[str, str]) -> Settings:
    return settings_from(read_tables(file), file, environ)


def current_settings() -> Settings:
    return load_settings(Path(locations.config_file()), os.environ)


def settings_from(written: dict[str, Any], file: Path, environ: Mapping[str, str]) -> Settings:
    _refuse_unknown(written, Settings, file, "")
    sections = {}
    for section in fields(Settings):
        table = written.get(section.name, {})
        if not isinstance(table, dict):
            raise MemdError("invalid_setting", f"{file}: {section.name} must be a [{section.name}] table")
        _refuse_unknown(table, section.type, file, f"{section.name}.")
        values = {}
        for key in fields(section.type):
            if key.name in table:
                where = f"{file}: {section.name}.{key.name}"
                values[key.name] = _convert(table[key.name], key.type, where)
            for name in variable_names(section.name, key.name):
                if environ.get(name):
                    values[key.name] = _convert(environ[name], key.type, name)
        sections[section.name] = section.type(**values)
    return Settings(**sections)


def _refuse_unknown(table: dict[str, Any], struct: type[Struct], file: Path, prefix: str) -> None:
    known = [field.name for field in fields(struct)]
    for key in table:
        if key not in known:
            close = difflib.get_close_matches(key, known, n=1)
            advice = f"did you mean {prefix}{close[0]}?" if close else f"known here: {', '.join(known)}"
            raise MemdError("invalid_setting", f"{file}: unknown setting {prefix}{key}; {advice}")


def _convert(value: object, kind: Any, where: str) -> Any:
    given = value
    if any(isinstance(item, str) and "\0" in item for item in (value if isinstance(value, list) else [value])):
        raise MemdError("invalid_setting", f"{where} holds a NUL character")
    if isinstance(value, str):
        if get_origin(kind) is tuple:
            value = [item.strip() for item in value.split(",") if item.strip()]
        elif kind is bool:
            value = {"yes": True, "on": True, "no": False, "off": False}.get(value.strip().lower(), value)
        elif get_origin(kind) is Literal:
            value = value.strip().lower()
    try:
        return msgspec.convert(value, kind, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        cause = f"expected one of {', '.join(get_args(kind))}" if get_origin(kind) is Literal else error
        raise MemdError("invalid_setting", f"{where} = {given!r}: {cause}") from None
