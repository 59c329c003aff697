"""The counting of what each project's sessions are given."""

from functools import partial

from memd.engine.prompt.context import PromptContext
from memd.store import daily_counts


def count_block(context: PromptContext, text: str, *, for_prompt: bool) -> None:
    if not context.state.unrecorded and (text or for_prompt):
        more = int(for_prompt), int(for_prompt and bool(text)), len(text)
        day = context.request.day(context.now)
        context.namespace.defer(partial(daily_counts.add, project=context.state.project, day=day, more=more))
