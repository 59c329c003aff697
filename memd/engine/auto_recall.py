from memd.api import conversation as api
from memd.engine.memory import Memory


def auto_recall(memory: Memory, params: api.AutoRecall) -> api.AutoRecalled:
    raise NotImplementedError
