"""The parameters and result of `erase_text`."""

from typing import Annotated

from msgspec import Meta, field

from memd.api.base import Namespace, Params, Result, means
from memd.api.records import Left, Untouched


class EraseText(Params, frozen=True, kw_only=True):
    """The parameters of `erase_text`."""

    text: Annotated[str, Meta(max_length=10_000), means("The string, which is matched in any letter case")]
    dry_run: Annotated[bool, means("Only say what would change")] = False
    namespace: Namespace = None


class ErasedText(Result, kw_only=True):
    """The result of `erase_text`. It never holds the string."""

    count: Annotated[int, means("Of the rows and files that held it")]
    rows: Annotated[dict[str, int], means("How many of each sort, such as `messages`")] = field(default_factory=dict)
    ids: Annotated[tuple[str, ...], means("The first 100 records among them")] = ()
    files: Annotated[tuple[str, ...], means("In the Brain folder, by the paths that they have afterwards")] = ()
    left: Left = ()
    untouched: Untouched = ()
