"""A process that has imported everything, and forks a child to suffer each fault.

It reads one request a line, and answers each with one line. `Victim` in conftest.py drives it.
"""

import ctypes
import io
import json
import os
import resource
import select
import signal
import sys
import tempfile
import threading
import time
import traceback
from contextlib import redirect_stdout, suppress
from pathlib import Path

import cv2

from eyeset.cli.main import main

CHANGES = {"os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.link", "subprocess.Popen"}
PATIENCE = 60  # seconds


class Moments:
    """Counts the changes to files, and at one of them signals the whole process group."""

    def __init__(self):
        self.start(None)
        sys.addaudithook(self.hear)

    def start(self, root, at=None, signal_number=None):
        self.root, self.at, self.signal_number, self.count = root, at, signal_number, 0

    def hear(self, event, details):
        if not self.root:
            return
        if event in CHANGES and "__pycache__" not in str(details[0]):
            self.tick()
        elif event == "open" and self.is_written(details[0], details[2]):
            self.tick()
            self.tick(emptied=details[0] if details[2] & os.O_TRUNC else None)

    def is_written(self, path, flags):
        writes = flags & (os.O_WRONLY | os.O_RDWR) and not isinstance(path, int)
        return writes and os.path.realpath(os.fsdecode(path)).startswith(self.root)

    def tick(self, emptied=None):
        """`emptied` is a file that has been opened, with nothing yet written to it."""
        self.count += 1
        if self.count == self.at:
            self.root = None
            if emptied and not Path(emptied).is_dir():
                os.close(os.open(emptied, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666))
            os.killpg(0, self.signal_number)


def lose_privilege():
    """Root may write anywhere, until it gives up its capabilities."""
    if os.geteuid() == 0:
        header, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(header, none) == 0


def suffer(request, moments):
    """In the child: run the command as the whole process, with the fault that is asked for."""
    os.setsid()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    exec(request.get("prelude", ""), {})
    if request.get("unprivileged"):
        lose_privilege()
    if (room := request.get("room")) is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    moments.start(request["root"], request.get("at"), request.get("signal"))
    sys.argv = ["eyeset", *request["arguments"]]
    status = main()
    threading._shutdown()  # as Python does before it exits
    return status


def forked(request, moments):
    said, saying = os.pipe()
    if not (child := os.fork()):
        status = 1
        try:
            os.dup2(os.open(os.devnull, os.O_RDWR), 0)
            os.dup2(0, 1)
            os.dup2(saying, 2)
            status = suffer(request, moments)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(status)
    os.close(saying)
    ended = os.pidfd_open(child)
    for wait, number in ((request.get("after"), request.get("signal")), (PATIENCE, signal.SIGABRT)):
        if wait and not select.select([ended], [], [], wait)[0]:
            with suppress(ProcessLookupError):
                os.killpg(child, number)
    os.close(ended)
    with os.fdopen(said) as stderr:
        err = stderr.read()
    return {"status": os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), "err": err}


def clean(request, moments):
    """Run it here, which warms this process for the children."""
    moments.start(request["root"])
    with redirect_stdout(io.StringIO()):
        status = main(request["arguments"])
    count = moments.count
    moments.start(None)
    return {"status": status, "moments": count}


if __name__ == "__main__":
    cv2.setNumThreads(1)  # its threads do not survive a fork
    counter = Moments()
    for line in sys.stdin:
        asked, began = json.loads(line), time.monotonic()
        os.chdir(asked["cwd"])
        os.environ.update(asked["environment"])
        tempfile.tempdir = None
        answer = (clean if asked.get("clean") else forked)(asked, counter)
        os.chdir("/")
        print(json.dumps(answer | {"seconds": time.monotonic() - began}), flush=True)
