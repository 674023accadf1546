"""Ctrl-C: making sure that it is heard, and the few moments for which it must wait."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_AGAIN = 1.0  # seconds


@contextmanager
def insistent() -> Iterator[None]:
    """For a whole process: once Ctrl-C is pressed, the block soon ends in KeyboardInterrupt.

    It is pressed again every second, since a library may swallow it, or wait for a busy thread.
    Others turn it into an error of their own, which is turned back.
    """
    pressed = False

    def press(*_: object) -> None:
        nonlocal pressed
        pressed = True
        # A timer and not a thread, which would rule out forking workers.
        signal.signal(signal.SIGALRM, lambda *_: signal.raise_signal(signal.SIGINT))
        signal.setitimer(signal.ITIMER_REAL, _AGAIN, _AGAIN)
        raise KeyboardInterrupt

    # A job in the background ignores Ctrl-C, and should go on doing so.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, press)
    try:
        yield
    except Exception:
        if pressed:
            raise KeyboardInterrupt from None
        raise
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # all that is left is to end
        signal.setitimer(signal.ITIMER_REAL, 0)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl-C takes effect when the block has ended."""
    if threading.current_thread() is not threading.main_thread():
        yield  # only the main thread hears it
        return
    held = []
    handler = signal.signal(signal.SIGINT, lambda *_: held.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if held:
            signal.raise_signal(signal.SIGINT)
