"""Markdown tables of measures beside their targets."""

import os
import platform
import sys
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

SPEED_COLUMNS = ("Measure", "Figure", "From", "Target", "Met")
TIMES = "{:.2f}×"


class Target(NamedTuple):
    """A bound that a measure should meet."""

    sign: str
    bound: float

    def met_by(self, value):
        value = round(value, 9)  # a mean that is exactly on the bound must not miss by a rounding error
        return value >= self.bound if self.sign == "≥" else value <= self.bound


def at_least(bound):
    return Target("≥", bound)


def at_most(bound):
    return Target("≤", bound)


class Scores:
    """Each measure's value for every query, kept apart for the fit and the held-out part."""

    def __init__(self):
        self._values = defaultdict(lambda: {True: [], False: []})

    def add(self, measure, fit, value):
        self._values[measure][fit].append(value)

    def mean(self, measure):
        parts = self._values.get(measure)
        return fmean(parts[True] + parts[False]) if parts else None

    def measures(self):
        return sorted(self._values, key=lambda measure: "false" in measure)

    def table(self, title, targets=None):
        rows = []
        for measure in self.measures():
            fit, held_out = self._values[measure][True], self._values[measure][False]
            row = [measure, *map(_share, (fit, held_out, fit + held_out))]
            rows.append([*row, *_verdict(self.mean(measure), targets.get(measure), "{:.2f}")] if targets else row)
        return table(title, ["Measure", "Fit part", "Held out", "All", *(["Target", "Met"] if targets else [])], rows)


def speed_row(measure, value, form, source="", target=None):
    return [measure, form.format(value), source, *_verdict(value, target, form)]


def ratio_row(measure, seconds, baseline, target=None):
    return speed_row(measure, seconds / baseline, TIMES, f"{ms(seconds)} against {ms(baseline)}", target)


def table(title, columns, rows, remark=""):
    lines = ["| " + " | ".join(row) + " |" for row in (columns, ["---"] * len(columns), *rows)]
    return "\n\n".join(filter(None, [f"## {title}", "\n".join(lines), remark]))


def ms(seconds):
    return f"{seconds * 1000:,.1f} ms"


def p95(values):
    return float(np.percentile(values, 95))


def hardware():
    info = Path("/proc/cpuinfo")
    names = [line for line in info.read_text().splitlines() if line.startswith("model name")] if info.exists() else []
    processor = names[0].partition(":")[2].strip() if names else platform.machine()
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{processor}, {cores} cores, {memory:.0f} GiB; {platform.system()} {platform.release()}; "
        f"Python {platform.python_version()}, onnxruntime {version('onnxruntime')}. "
        f"Load average at the start: {os.getloadavg()[0]:.2f}."
    )


def _share(values):
    if not values:
        return ""
    counts = f" ({sum(values)}/{len(values)})" if isinstance(values[0], bool) else ""
    return f"{fmean(values):.3f}{counts}"


def _verdict(value, target, form):
    if target is None:
        return "", ""
    return f"{target.sign} {form.format(target.bound)}", "yes" if target.met_by(value) else "**no**"
