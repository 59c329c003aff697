"""The rules of `state/` that import-linter and ruff can't express."""

import ast
import re
from pathlib import Path

import pytest

from memd.api import methods
from memd.engine import handlers

SOURCE = Path(__file__).parents[1] / "memd"
OUTSIDE = [file for folder in ("engine", "daemon") for file in (SOURCE / folder).rglob("*.py")]
NAMESPACE = re.compile(r"(^|\.)(_?namespace|own)[.\[]")
FORBIDDEN_CALL = re.compile(r"^(Scope|Viewer|Writer|Namespace)$|database\.write$|\.index\.(add|remove|restate)$")


def breaches(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            yield from filter(NAMESPACE.search, [ast.unparse(node)])
        elif isinstance(node, ast.Call):
            yield from filter(FORBIDDEN_CALL.search, [ast.unparse(node.func)])


def test_only_state_assigns_to_a_namespace_or_writes_its_database():
    found = [(file.name, breach) for file in OUTSIDE for breach in breaches(file.read_text())]
    assert found == [("request.py", "Viewer")]  # where every request's viewer starts


@pytest.mark.parametrize(
    "line", ["request.namespace.index = 1", "app.own.problems['a'] = []", "namespace.database.write()", "Scope(0)"]
)
def test_a_breach_is_found(line):
    assert list(breaches(line))


def test_a_method_needs_exactly_one_handler(monkeypatch):
    handlers.handlers()
    with pytest.raises(TypeError, match="get has two handlers"):
        handlers.handles(methods.GET)(lambda request, params: None)
    monkeypatch.setitem(handlers.METHODS, "teleport", methods.GET)
    with pytest.raises(TypeError, match="no handler for teleport"):
        handlers.handlers.__wrapped__()
