"""Kill the daemon 1,000 times under eight clients. Any loss, double, leftover or damage stops the run.

Each daemon is forked from a process that has its code and model loaded. A store serves for five kills of each aim,
since the checks read all of it and would otherwise slow down as it grows.

On its own: python -m bench.crashes [KILLS [SEED]]
"""

import sys
import time
from collections import Counter
from contextlib import closing

from bench.report import table
from tests.faults.crashing.daemons import AIMS
from tests.faults.crashing.harness import CLIENTS, Harness
from tests.support.home import Home

KILLS_FOR_A_STORE = 5 * len(AIMS)


def measure(corpora, work, kills=1000, seed=0):
    landed, totals, began = Counter(), Counter(), time.monotonic()
    while left := kills - landed.total():
        with closing(Home(forks=True)) as home:
            harness = Harness(home, f"{seed} {totals['stores']}").run(min(left, KILLS_FOR_A_STORE))
        landed += harness.landed
        totals.update(
            stores=1, writes=harness.acknowledged(), gone=len(harness.purged()), drafts=harness.debris_cleared
        )
        print(f"{landed.total()} kills in {time.monotonic() - began:.0f} s", file=sys.stderr)
    remark = (
        f"{kills:,} kills under {CLIENTS} clients, in {totals['stores']} stores, seed {seed}. None of"
        f" {totals['writes']:,} acknowledged writes was lost or doubled, no byte was left of {totals['gone']:,} purged"
        f" notes and sessions, erased strings and lines said in a pause, and all {totals['drafts']} drafts that the"
        " kills left in memd's folders were cleared at the next start."
    )
    rows = [(aim, str(count)) for aim, count in sorted(landed.items())]
    yield table("Crashes", ("Killed during", "Kills"), rows, remark)


if __name__ == "__main__":
    print(*measure(None, None, *map(int, sys.argv[1:])))
