"""`memd serve`, with the time read from the file that the first argument names."""

import sys
from pathlib import Path

from memd.daemon.start import serve

serve(lambda: float(Path(sys.argv[1]).read_text()))
