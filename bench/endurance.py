"""Whether the daemon grows while its store doesn't. It needs /proc."""

from bench.daemon import Daemon
from bench.report import at_most, table
from tests.support.workload import Workload, open_files

_CALLS, _READINGS = 20_000, 10
_SECOND_HALF = at_most(1.05)


def measure(corpora, work):
    rows, sizes = [], []
    with Daemon(work / "endurance", cold=True) as daemon:
        daemon.settle()
        pid, workload = daemon.call("status")["pid"], Workload(daemon.environment["MEMD_SOCKET"])
        for reading in range(1, _READINGS + 1):
            workload.run(_CALLS // _READINGS)
            daemon.call("upkeep")
            daemon.settle()
            sizes.append(daemon.resident_megabytes())
            rows.append([f"{reading * _CALLS // _READINGS:,}", f"{sizes[-1]:.1f} MB", str(open_files(pid))])
    growth = sizes[-1] / sizes[_READINGS // 2 - 1]
    verdict = "met" if _SECOND_HALF.met_by(growth) else "**not met**"
    remark = f"Over the second half memory grew {growth:.3f}×; the target of {_SECOND_HALF.bound}× is {verdict}."
    yield table("Endurance", ["Calls", "Resident", "Open files"], rows, remark)
