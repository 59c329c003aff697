"""In-place edits of JSON with comments. A round trip through `json` would lose comments and layout."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

Step = str | int

_COMMENT = r"//[^\n]*|/\*.*?\*/"
# An open string or comment is matched to the end and left for `json` to refuse, or each would be searched anew.
_STRING = r'"(?:[^"\\]|\\.)*"?|/\*(?!.*?\*/).*'
_TOKEN = re.compile(rf"{_COMMENT}|({_STRING}|[{{}}\[\],:]|[^\s{{}}\[\],:/\ufeff]+)", re.DOTALL)
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|{_COMMENT}", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING}|[\[{{,]\s*,)|,(?=\s*[\]}}])", re.DOTALL)  # or, in the group, what stays


@dataclass
class _Node:
    """The position of one value in the text."""

    start: int  # of its key, if it has one
    value_start: int
    end: int
    comma: int | None = None  # the one after it
    children: dict[Step, "_Node"] = field(default_factory=dict)


def loads(text: str, *, trailing_commas: bool = False) -> dict[str, Any]:
    """Parse JSON with comments. Raises ValueError unless it is an object, or blank."""
    bare = _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text.lstrip("\ufeff"))
    if trailing_commas:
        bare = _TRAILING_COMMA.sub(lambda found: found[1] or " ", bare)
    content = json.loads(bare) if bare.strip(" \t\r\n") else {}
    if not isinstance(content, dict):
        raise ValueError("not a JSON object")
    return content


def put(text: str, path: Sequence[Step], value: object) -> str:
    """Set a member, making the objects above it. An index one past the end appends."""
    if not (loads(text, trailing_commas=True) or "{" in _STRING_OR_COMMENT.sub("", text)):
        ends_in_a_comment = text.rpartition("\n")[2].strip(" \t\ufeff")
        text += "\n{}\n" if ends_in_a_comment else "{}\n"
    node = _tree(text)
    for depth, step in enumerate(path):
        if text[node.value_start] != ("[" if isinstance(step, int) else "{"):
            raise ValueError(
                f"`{'.'.join(map(str, path[:depth]))}` is not {'a list' if isinstance(step, int) else 'an object'}"
            )
        if step not in node.children:
            for inner in reversed(path[depth + 1 :]):
                value = [value] if isinstance(inner, int) else {inner: value}
            return _with_child(text, node, step, value)
        node = node.children[step]
    return text[: node.value_start] + _written(text, value, _indent_at(text, node.start)) + text[node.end :]


def remove(text: str, path: Sequence[Step]) -> str:
    """Remove a member, and then each container above it that this leaves with nothing in it."""
    if not loads(text, trailing_commas=True):
        return text
    parent = node = _tree(text)
    for step in path:
        if step not in node.children:
            return text
        parent, node = node, node.children[step]
    siblings = list(parent.children.values())
    start = len(text[: node.start].rstrip(" \t"))
    if text[:start].endswith("\n") and not text[node.end :].partition("\n")[0].strip(", \t\r"):
        start = len(text[:start].removesuffix("\n").removesuffix("\r"))
    comma = node.comma or (siblings[-2].comma if len(siblings) > 1 else None)
    for first, last in sorted([(start, node.end), *([(comma, comma + 1)] if comma else [])], reverse=True):
        text = text[:first] + text[last:]
    emptied = len(siblings) == 1 and text[parent.value_start + 1 :].lstrip()[0] in "]}"
    return remove(text, path[:-1]) if emptied and len(path) > 1 else text


def _tree(text: str) -> _Node:
    tokens = (found for found in _TOKEN.finditer(text) if found[1])
    return _value(next(tokens), tokens)


def _value(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Node:
    node = _Node(first.start(), first.start(), first.end())
    if first[0] not in ("{", "["):
        return node
    child = node
    while (token := next(tokens))[0] not in ("}", "]"):
        if token[0] == ",":
            child.comma = token.start()
        elif first[0] == "[":
            child = _value(token, tokens)
            node.children[len(node.children)] = child
        else:
            next(tokens)  # the colon
            child = node.children[json.loads(token[0])] = _value(next(tokens), tokens)
            child.start = token.start()
    node.end = token.end()
    return node


def _with_child(text: str, parent: _Node, step: Step, value: object) -> str:
    last = max(parent.children.values(), key=lambda child: child.end, default=None)
    outer = _indent_at(text, parent.start)
    indent = (
        _indent_at(text, last.start) if last and "\n" in text[parent.value_start : last.start] else outer + _unit(text)
    )
    member = ("" if isinstance(step, int) else f"{json.dumps(step)}: ") + _written(text, value, indent)
    inside_end = len(text[: parent.end - 1].rstrip())  # after any comment on the last member
    closing = text[inside_end : parent.end - 1] if "\n" in text[inside_end : parent.end] else _newline(text) + outer
    before = text[:inside_end]
    if last and last.comma:  # a trailing one, so the new member gets one too
        member += ","
    elif last:
        before = f"{before[: last.end]},{before[last.end :]}"
    return f"{before}{_newline(text)}{indent}{member}{closing}{text[parent.end - 1 :]}"


def _written(text: str, value: object, indent: str) -> str:
    return json.dumps(value, indent=_unit(text), ensure_ascii=False).replace("\n", _newline(text) + indent)


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _unit(text: str) -> str:
    return found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
