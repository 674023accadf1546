"""Do a program's work some times over. Save what it made, and print what it took."""

import json
import resource
import sys
import time
from collections import deque
from importlib import import_module

import numpy as np


def clocks(since=None):
    whose = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    now = {"wall": time.perf_counter(), "cpu": sum(sum(resource.getrusage(w)[:2]) for w in whose)}
    return {name: value - since[name] for name, value in now.items()} if since else now


def main(name, rounds, out, *arguments):
    module, function = name.split(".")
    work = getattr(import_module(f"{__package__}.{module}"), function)(*arguments)
    start = clocks()
    made = list(work())
    laps, once_done = [clocks(start)], clocks()
    np.savez(out, *zip(*made, strict=True))
    del made
    for _ in range(rounds - 1):
        start = clocks()
        deque(work(), maxlen=0)
        laps.append(clocks(start))
    best = {clock: min(lap[clock] for lap in laps) for clock in once_done}
    print(json.dumps([best, clocks(once_done)]))


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
