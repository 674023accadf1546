"""A real Dask cluster that listens on loopback alone."""

import logging
from contextlib import chdir


def local_cluster(folder, workers=2):
    from distributed import LocalCluster

    with chdir(folder):
        return LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False, "allowed_failures": 1},
            local_directory=str(folder),
            memory_limit=0,
            silence_logs=logging.CRITICAL,
        )
