import threading
from contextvars import copy_context

from eyeset.steps.parallel import WORKERS, parallel_map


def test_a_map_within_a_map_adds_no_workers():
    def alone(_):
        inner = parallel_map(lambda _: threading.get_ident(), range(8), "inner")
        return {*inner} == {threading.get_ident()}

    def run():
        WORKERS.set(2)
        return [*parallel_map(alone, range(6), "outer")], WORKERS.get()

    assert copy_context().run(run) == ([True] * 6, 2)
