"""What other people's programs, scripts and settings can rely on.

    python tests/compatibility/surface.py

adds what is new to `surface.txt`, and never takes anything out. A line there is a name and what is
promised of it. Types are listed one by one, so accepting a further type adds a promise and breaks none.
"""

import inspect
import json
import re
from importlib import metadata
from pathlib import Path
from typing import get_args

import click
from msgspec import inspect as types
from msgspec.structs import fields

import memd
import memd_client
from memd import config
from memd.api.table import METHODS
from memd.cli.main import memd as command_line
from memd.core.errors import Code
from memd.web import memory_api
from memd_client.dialects import HOOKS

SNAPSHOT = Path(__file__).with_name("surface.txt")
CLIENTS = Path(memd.__file__).parents[1] / "clients"
OPTIONAL = "optional"
_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_INPUTS = ("parameter", "flag", "argument", "tool-parameter", "client-parameter")


def present():
    parts = (_methods(), _commands(command_line, "memd"), _settings(), _tools(), _client(), _programs(), _editors())
    return {name: set(promises) for part in (*parts, _routes()) for name, promises in part}


def recorded(file=SNAPSHOT):
    lines = (line.partition(": ") for line in file.read_text().splitlines()) if file.exists() else ()
    return {name: set(promises.split()) for name, _, promises in lines}


def breaks(then, now):
    """What a caller written against `then` would trip over in `now`."""
    for name, promises in then.items():
        if name not in now:
            yield f"{name} is gone"
        elif lost := promises - now[name]:
            yield f"{name} is no longer {', '.join(sorted(lost))}"
    owners = {name.partition(" ")[2] for name in then}
    for name in sorted(now.keys() - then.keys()):
        kind, _, path = name.partition(" ")
        if kind in _INPUTS and OPTIONAL not in now[name] and path.rpartition(" ")[0] in owners:
            yield f"{name} is new and required"


def additions(then, now):
    return [name for name, promises in now.items() if name not in then or promises - then[name]]


def record(now, file=SNAPSHOT):
    then = recorded(file)
    if broken := list(breaks(then, now)):
        raise SystemExit("\n".join(["Nothing was recorded, because:", *broken]))
    file.write_text("".join(f"{name}: {' '.join(sorted(now[name]))}".rstrip(": ") + "\n" for name in sorted(now)))
    return additions(then, now)


def _methods():
    yield from ((f"error {code}", ()) for code in get_args(Code))
    for name, method in METHODS.items():
        yield f"method {name}", ()
        for field in types.type_info(method.params).fields:
            yield f"parameter {name} {field.encode_name}", [*_types(field.type), *_optional(not field.required)]
        yield from _result_fields(f"result {name} ", types.type_info(method.result), ())


def _result_fields(prefix, struct, around):
    for field in struct.fields:
        yield prefix + field.encode_name, [*_types(field.type), *(["always"] if field.required else [])]
        for _, inner in _options(field.type):
            if isinstance(inner, types.StructType) and inner.cls not in around:
                yield from _result_fields(f"{prefix}{field.encode_name}.", inner, (*around, struct.cls))


def _options(kind, within=""):
    """Each type that a value can have, with how many lists it is inside."""
    match kind:
        case types.Metadata():
            yield from _options(kind.type, within)
        case types.UnionType():
            for option in kind.types:
                yield from _options(option, within)
        case types.ListType() | types.VarTupleType():
            yield from _options(kind.item_type, within + "[]")
        case _:
            yield within, kind


def _types(kind):
    for within, option in _options(kind):
        if isinstance(option, types.LiteralType):
            yield from (f"={value}{within}" for value in option.values)
        elif not isinstance(option, types.NoneType):
            yield type(option).__name__.removesuffix("Type").lower() + within


def _optional(is_optional):
    return [OPTIONAL] if is_optional else []


def _commands(command, path):
    yield f"command {path}", ()
    places = iter(range(1, 100))
    for param in command.params:
        promises = [f"={choice}" for choice in getattr(param.type, "choices", ())] + _optional(not param.required)
        promises += ["many"] if param.multiple or param.nargs == -1 else []
        if isinstance(param, click.Argument):
            yield f"argument {path} {next(places)}", promises
        else:
            takes = "switch" if param.is_flag else "value"
            yield from ((f"flag {path} {flag}", [takes, *promises]) for flag in param.opts + param.secondary_opts)
    for name, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{path} {name}")


def _settings():
    for section in fields(config.Settings):
        for key in types.type_info(section.type).fields:
            variables = [f"${name}" for name in config.variable_names(section.name, key.name)]
            yield f"setting {section.name}.{key.name}", [*_types(key.type), *variables]


def _tools():
    for tool in json.loads((CLIENTS / "python/memd_client/tools.json").read_text()):
        yield f"tool mcp:{tool['name']}", ()
        schema = tool["inputSchema"]
        for name, field in schema["properties"].items():
            promises = [field["type"], *(f"={value}" for value in field.get("enum", ()))]
            yield f"tool-parameter mcp:{tool['name']} {name}", promises + _optional(name not in schema["required"])


def _client():
    for name in memd_client.__all__:
        value = getattr(memd_client, name)
        if not inspect.isclass(value):
            yield from _signature(name, value)
            continue
        yield f"client {name}", [base.__name__ for base in value.__mro__[1:-1]]
        for member, function in inspect.getmembers(value, inspect.isfunction):
            if member.endswith("__") or not member.startswith("_"):
                yield from _signature(f"{name}.{member}", function)
    yield from ((f"client RemoteError.{name}", ()) for name in vars(memd_client.RemoteError("code: message")))


def _signature(name, function):
    yield f"client {name}", ()
    for place, param in enumerate(inspect.signature(function).parameters.values()):
        gathers = param.kind in (param.VAR_POSITIONAL, param.VAR_KEYWORD)
        promises = _optional(gathers or param.default is not param.empty)
        promises += [f"place-{place}"] if param.kind <= param.POSITIONAL_OR_KEYWORD else []
        promises += ["by-name"] if param.kind in (param.POSITIONAL_OR_KEYWORD, param.KEYWORD_ONLY) else []
        if param.name != "self":
            yield f"client-parameter {name} {param.kind.name.lower() if gathers else param.name}", promises


def _programs():
    scripts = [point.name for point in metadata.distribution("brain-memd").entry_points]
    yield from ((f"program {name}", ()) for name in scripts + [path.name for path in CLIENTS.glob("python/memd-*")])
    for agent, dialect in HOOKS.items():
        events = {*dialect["events"], *dialect["failure_events"], dialect["fetch_event"]} - {""}
        yield from ((f"hook {agent} {event}", ()) for event in events)


def _routes():
    """The dashboard's own routes are not public."""
    for route in memory_api.ROUTES:
        verbs = route.methods or [verb.upper() for verb in vars(route.endpoint) if verb.upper() in _VERBS]
        yield from ((f"route {verb} {route.path}", ()) for verb in verbs if verb in _VERBS)


def _editors():
    lua = (CLIENTS / "nvim/plugin/memd.lua").read_text()
    yield from ((f"neovim {name}", ()) for name in re.findall(r'create_user_command\("(\w+)"', lua))
    lisp = (CLIENTS / "emacs/memd.el").read_text()
    yield from ((f"emacs {name}", ()) for name in re.findall(r"^\(def(?:un|custom) (memd-\w[\w-]*)", lisp, re.M))


if __name__ == "__main__":
    print(f"{len(record(present()))} names are new or promise more")
