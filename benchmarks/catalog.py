"""The catalog's speed on a million rows, and the bytes that a partial pull moves.

python benchmarks/catalog.py FOLDER [--rows N] [--only service|pull]

What it builds is kept in FOLDER, and used again. Times are wall-clock, with the CPU seconds of
the process beside them, which are steadier on a busy machine.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from pathlib import Path

import httpx
import numpy as np
import psutil
import pyarrow as pa

import eyeset
from eyeset.datasets.schema import with_column
from eyeset.datasets.writer import write_pictures
from eyeset.generators.render.step import Render
from eyeset.pipeline.workspace import create
from eyeset.steps.kinds import DatasetStep

PICTURED = 240  # rows of the large index that have pictures
CLIENTS, VISITS = 32, 10


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def large_index(small, rows):
    """The small dataset's rows, and then rows like them with ids and hashes of their own."""
    rng, made = np.random.default_rng(0), range(len(small), rows)
    more = small.take(rng.integers(len(small), size=len(made)))
    more = with_column(more, "id", [f"{n // 40:06d}_{n}" for n in made])
    more = with_column(more, "subject", [f"{n // 40:06d}" for n in made])
    for name in ("image_sha256", "mask_sha256"):
        more = with_column(more, name, [rng.bytes(32).hex() for _ in made])
    for name in ("dilation", "pupil_x", "pupil_y", "pupil_r", "iris_x", "iris_y", "iris_r"):
        more = with_column(more, name, more[name].to_numpy() * rng.normal(1, 0.02, len(made)))
    return pa.concat_tables([small, more])


def next_version(index):
    """A hundredth of the rows removed, as many added, a tenth of the masks changed; shuffled."""
    rng, rows = np.random.default_rng(1), len(index)
    ids, masks = index["id"].to_pylist(), index["mask_sha256"].to_pylist()
    for row in rng.choice(rows, rows // 100, replace=False):
        ids[row] += "-new"
    for row in rng.choice(rows, rows // 10, replace=False):
        masks[row] = masks[row][::-1]
    changed = with_column(with_column(index, "id", ids), "mask_sha256", masks)
    return changed.take(rng.permutation(rows))


def build_large(rows):
    create(Path())
    Render(count=PICTURED).run(Path("raw/small"))
    small = eyeset.open("raw/small")
    index = large_index(small.table, rows)
    for name, table in (("large", index), ("later", next_version(index))):

        class Large(DatasetStep):
            use = "large"

            def build(self, folder, table=table):
                write_pictures(folder, small)
                return self.finish(folder, table, [])

        Large().run(Path("datasets", name))


def service(rows):
    if not Path("datasets/later").exists():
        build_large(rows)
    start, spent = time.perf_counter(), sum(os.times()[2:4])
    found = json.loads(run("eyeset", "diff", "datasets/large", "datasets/later", "--json"))
    wall, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - spent
    print(f"diff: {wall:.2f} s ({cpu:.2f} of CPU); {found['changed']:,} rows changed")

    command = ["eyeset", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            with httpx.Client(base_url=url, timeout=120) as client:
                visit(client, psutil.Process(server.pid))
        finally:
            server.terminate()


def visit(client, server):
    def cpu():
        return sum(sum(p.cpu_times()[:2]) for p in (server, *server.children()))

    def timed(label, path, queries):
        walls, before = [], cpu()
        for query in queries:
            start = time.perf_counter()
            client.get(path, params=query).raise_for_status()
            walls.append(1000 * (time.perf_counter() - start))
        print(
            f"{label}: median {statistics.median(walls):.0f} ms, slowest {max(walls):.0f} ms "
            f"({1000 * (cpu() - before) / len(walls):.0f} ms of CPU)"
        )

    def fresh(start, **more):
        """Conditions that have not been asked before, so that none is answered from memory."""
        return [{"where": f"dilation > 0.{start + n} AND eye = 'L'", **more} for n in range(20)]

    page = "/datasets/large/rows"
    timed("first page, which opens the dataset", page, [{"where": "true"}])
    timed("JSON rows, new condition", f"/api{page}", fresh(300))
    timed("grid, new condition", page, fresh(400))
    timed("grid, new condition on ids", page, [{"where": f"id LIKE '%{n}7'"} for n in range(20)])
    timed("grid, first sort by a column", page, [{"sort": "iris_r"}])
    timed(
        "grid, new condition, facet, sort, page 50",
        page,
        fresh(350, split="train", sort="iris_r", page=50),
    )
    timed("thumbnail", f"/api{page}/7/image", [{"side": 320}] * 20)

    def browse(number):
        statuses = []
        for turn in range(VISITS):
            condition = {"where": f"iris_r > {80 + number + turn / 10}"}
            statuses.append(client.get(page, params=condition).status_code)
            for layer in ("image", "overlay"):
                address = f"/api{page}/{(number * VISITS + turn) % PICTURED}/{layer}?side=320"
                statuses.append(client.get(address).status_code)
        return statuses

    with ThreadPoolExecutor(CLIENTS) as pool:
        statuses = [status for some in pool.map(browse, range(CLIENTS)) for status in some]
    errors = sum(status != 200 for status in statuses)
    print(f"{CLIENTS} clients: {errors} errors in {len(statuses)} requests")
    print(f"the service's memory: {server.memory_info().rss / 1e6:,.0f} MB")


def partial_pull(folder):
    sizes = {"full": "width: 640, height: 480", "half": "width: 320, height: 240"}
    if not (folder / "store").exists():
        create(Path())
        entries = (
            f"  {name}: {{use: render, subjects: 100, {size}}}\n" for name, size in sizes.items()
        )
        Path("params.yaml").write_text("source:\n" + "".join(entries))
        run("dvc", "remote", "add", "--default", "storage", folder / "store")
        run("dvc", "repro")
        run("git", "add", "--all")
        run("git", "commit", "--message", "Build")
        for name in sizes:
            run("eyeset", "release", name, "1.0.0")

    from eyeset.catalog.catalog import Catalog
    from eyeset.catalog.pull import pull

    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    for name, size in sizes.items():
        shares = []
        for subject in range(1, 101, 3):
            shutil.rmtree(folder / "cache", ignore_errors=True)
            pulled = pull(Catalog.at("."), name, where=f"subject = '{subject:03d}'")
            shares.append(pulled.bytes_fetched / pulled.release.size)
        print(
            f"one subject of 100, {size}, {pulled.release.size / 1e6:.0f} MB: "
            f"median {statistics.median(shares):.1%} of the bytes, most {max(shares):.1%}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--only", choices=["service", "pull"])
    given = parser.parse_args()
    parts = {"service": lambda: service(given.rows), "pull": lambda: partial_pull(given.folder)}
    for part in [given.only] if given.only else parts:
        (given.folder / part).mkdir(parents=True, exist_ok=True)
        with chdir(given.folder / part):
            parts[part]()
