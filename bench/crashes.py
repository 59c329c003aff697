"""Kill the daemon 200 times under eight clients. Any loss, double, leftover or damage stops the run.

On its own: python -m bench.crashes [KILLS [SEED]]
"""

import sys
from contextlib import closing

from bench.report import table
from tests.faults.crashing.harness import CLIENTS, Harness
from tests.support.home import Home


def measure(corpora, work, kills=200, seed=0):
    with closing(Home()) as home:
        harness = Harness(home, seed).run(kills)
    remark = (
        f"{kills} kills under {CLIENTS} clients, seed {seed}. None of {harness.acknowledged():,} acknowledged writes"
        f" was lost or doubled, no byte was left of {len(harness.purged()):,} purged notes and sessions, and all"
        f" {harness.debris_cleared} drafts that the kills left were cleared at the next start."
    )
    rows = [(aim, str(count)) for aim, count in sorted(harness.landed.items())]
    yield table("Crashes", ("Killed during", "Kills"), rows, remark)


if __name__ == "__main__":
    print(*measure(None, None, *map(int, sys.argv[1:])))
