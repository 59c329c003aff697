"""`memd serve`, where `describe` answers with how many objects of each type the daemon has."""

import gc
import sys
from collections import Counter

from memd.daemon.start import serve
from memd.engine.handlers import handlers


def census(request, _):
    request.namespace.sessions.release(everything=True)  # as its timer does, once there are 200
    for module in [module for name, module in sys.modules.items() if name.startswith("memd.")]:
        for value in vars(module).values():
            if hasattr(value, "cache_info") and value.cache_info().maxsize:  # bounded, but slow to fill
                value.cache_clear()
    gc.collect()
    kinds = Counter(type(found).__name__ for found in gc.get_objects())
    return {"kinds": dict(kinds)}


handlers()["describe"] = census
serve()
