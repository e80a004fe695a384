"""Runs a command, measures all of its processes, and prints figures."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil

PROGRAM = (sys.executable, "-m", "catalog_gui")


class Cost(NamedTuple):
    cpu: float
    wall: float


def cost_of(command: Sequence[object], output: str = os.devnull, tries: int = 3) -> Cost:
    """The least CPU and wall seconds of several runs, start-up and child processes included."""
    costs = []
    for _ in range(tries):
        before, start = _children_cpu(), time.perf_counter()
        with open(output, "wb") as file:
            subprocess.run(list(map(str, command)), stdout=file, check=True)
        costs.append(Cost(_children_cpu() - before, time.perf_counter() - start))
    return Cost(min(cost.cpu for cost in costs), min(cost.wall for cost in costs))


def peak_megabytes(command: Sequence[object]) -> float:
    return cost_and_peak(command)[1]


def cost_and_peak(command: Sequence[object]) -> tuple[Cost, float]:
    """Of one run. The peak is the highest sum of its processes' resident megabytes, sampled every 20 ms."""
    before, start = _children_cpu(), time.perf_counter()
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(True))))
        time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(_children_cpu() - before, time.perf_counter() - start), peak / 1e6


def report(what: str, figure: str, goal: str = "") -> None:
    print(f"{what:<66}{figure:<34}{goal and 'goal: ' + goal}".rstrip(), flush=True)


def report_time(what: str, seconds: float, goal: float) -> None:
    report(what, f"{1000 * seconds:,.0f} ms", f"{1000 * goal:,.0f} ms{', MISSED' * (seconds > goal)}")


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
