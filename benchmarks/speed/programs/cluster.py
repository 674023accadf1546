"""A Dask scheduler and two workers on loopback. It prints its address, and runs until Ctrl-C."""

import signal

from distributed import LocalCluster

if __name__ == "__main__":
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=".",
    ) as cluster:
        print(cluster.scheduler_address, flush=True)
        signal.pause()
