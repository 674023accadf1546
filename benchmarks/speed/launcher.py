"""Run a command on some cores, and write down what it used.

    python -IS launcher.py REPORT CORES COMMAND...

A child's peak memory starts from its parent's, so the parent must be as small as this one.
"""

import os
import signal
import sys
import time

if __name__ == "__main__":
    report, cores, *command = sys.argv[1:]
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(cores)])
    signal.signal(signal.SIGINT, lambda *_: None)  # it is meant for the command
    start = time.perf_counter()
    _, status, used = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    figures = time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024
    os.write(int(report), " ".join(map(str, figures)).encode())
    sys.exit(os.waitstatus_to_exitcode(status))
