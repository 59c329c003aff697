"""The method table. Dispatch, validation, `describe` and the protocol reference all come from it."""

from typing import Any

import msgspec

from memd.api import methods
from memd.api.base import Params, Result
from memd.api.methods import Method

METHODS: dict[str, Method[Any, Any]] = {
    method.name: method for method in vars(methods).values() if isinstance(method, Method)
}


def schema(struct: type[Params | Result]) -> dict[str, Any]:
    """A JSON Schema with the struct itself at the top, as tool lists want it."""
    whole = msgspec.json.schema(struct)
    definitions = whole["$defs"]
    top = definitions.pop(whole["$ref"].rpartition("/")[2])
    return {**top, "$defs": definitions} if definitions else dict(top)
