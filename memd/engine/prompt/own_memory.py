"""Whether a record comes from memory that the session's agent loads by itself."""

from memd.core.model import Extract, Record
from memd.engine.prompt.context import PromptContext


def is_own_memory(context: PromptContext, record: Record) -> bool:
    """An agent loads its global memory and that of the project that it is in, but not another project's."""
    if not (isinstance(record, Extract) and record.kind == "document" and record.type):
        return False
    return context.viewer.at_home(record.project) and record.type == _agent_of(context)


def _agent_of(context: PromptContext) -> str:
    """The transcript names the agent if the daemon missed the session's start."""
    said = () if context.state.agent else context.viewer.messages(context.session, "request")
    return next((message.agent for message in said), context.state.agent)
