"""Write the protocol reference from the method table: `python -m memd.api.reference > docs/methods.md`."""

import json

from msgspec import NODEFAULT, inspect

from memd.api.base import Params
from memd.api.table import METHODS

_HEAD = """# Methods

Generated from the method table by `make docs`; edit `memd/api/` instead.
[The protocol](protocol.md) says how to call them. A result field marked `?` may be absent.
"""
_PLAIN = {
    inspect.StrType: "string",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
    inspect.DictType: "map",
}


def reference() -> str:
    shared: dict[str, inspect.StructType] = {}
    parts = [_HEAD]
    for method in METHODS.values():
        parts.append(f"## `{method.name}`\n\n{method.summary}\n")
        for struct in (method.params, method.result):
            described = inspect.type_info(struct)
            assert isinstance(described, inspect.StructType)
            parts.append(_table(described, "Parameter" if struct is method.params else "Result", shared))
    parts.append("## Types\n")
    written = 0
    while written < len(shared):  # a type can bring in further ones
        name = list(shared)[written]
        parts += [f"### {name}\n", _table(shared[name], "Field", shared)]
        written += 1
    return "\n".join(part for part in parts if part)


def _table(struct: inspect.StructType, heading: str, shared: dict[str, inspect.StructType]) -> str:
    is_input = issubclass(struct.cls, Params)
    base = struct.cls.__mro__[1]
    inherited = () if is_input else base.__struct_fields__  # type: ignore[attr-defined]
    rows = [f"| … | | Every field of [{base.__name__}](#{base.__name__.lower()}) |"] if inherited else []
    for field in struct.fields:
        if field.name in inherited:
            continue
        notes = [_description(field.type)]
        if is_input and field.required:
            notes.append("Required")
        elif is_input and field.default not in (None, (), False, "", NODEFAULT):
            notes.append(f"Default `{json.dumps(field.default)}`")
        name = f"`{field.name}`" + ("" if is_input or field.required else "?")
        rows.append(f"| {name} | {_type_name(field.type, shared)} | {'. '.join(filter(None, notes))} |")
    return "\n".join([f"| {heading} | Type | |", "|---|---|---|", *rows, ""]) if rows else ""


def _description(kind: inspect.Type) -> str:
    if isinstance(kind, inspect.Metadata):
        return str((kind.extra_json_schema or {}).get("description", ""))
    return ""


def _type_name(kind: inspect.Type, shared: dict[str, inspect.StructType]) -> str:
    match kind:
        case inspect.Metadata():
            return _type_name(kind.type, shared)
        case inspect.UnionType():
            options = (option for option in kind.types if not isinstance(option, inspect.NoneType))
            return " or ".join(_type_name(option, shared) for option in options)
        case inspect.LiteralType():
            return ", ".join(f"`{value}`" for value in kind.values)
        case inspect.ListType() | inspect.VarTupleType():
            item = kind.item_type
            return "list of those" if isinstance(item, inspect.LiteralType) else f"list of {_type_name(item, shared)}"
        case inspect.StructType():
            shared.setdefault(kind.cls.__name__, kind)
            return f"[{kind.cls.__name__}](#{kind.cls.__name__.lower()})"
        case inspect.IntType() | inspect.FloatType() if kind.le is not None and kind.le <= 100_000:
            return f"{_PLAIN[type(kind)]}, {kind.ge:g} to {kind.le:g}"
    return _PLAIN[type(kind)]


if __name__ == "__main__":
    print(reference(), end="")
