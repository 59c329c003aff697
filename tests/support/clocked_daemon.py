"""`memd serve`, with the time read from the file that the first argument names."""

import sys
from pathlib import Path

from memd.daemon.start import serve

sys.path.append(str(Path(__file__).parents[2]))
import tests.support.small_limits  # noqa: F401

serve(lambda: float(Path(sys.argv[1]).read_text()))
