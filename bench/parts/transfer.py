"""`segue import` and `segue export` of a million rows, beside the batch API on the same links."""

import contextlib
import csv
import json
import os
import re
import subprocess
import time
from pathlib import Path
from typing import Any, Callable, Iterator

from harness import Cluster, MariaDB, in_parallel, program
from harness.build import environment

from ..framework import Bench, Sample, Target, figure
from .creates import BATCH, MYSQL_OPTIONS

ON_REQUEST = True
ROWS = int(os.environ.get("SEGUE_BENCH_ROWS", 1_000_000))
CONNECTIONS = 4
HALF_THE_API = Target(0.5, 0.8)

Link = dict[str, Any]


def bare_link(number: int) -> Link:
    return {"url": f"https://example.com/articles/{number}?utm_source=newsletter"}


def full_link(number: int) -> Link:
    created = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_600_000_000 + 60 * number))
    return bare_link(number) | {
        "alias": f"{number * 2654435761 % 2**32:08x}",
        "title": f"Article {number}, with a title",
        "tags": [f"campaign-{number // 10_000}"],
        "created_at": created,
        "clicks": number % 1000,
    }


class Transfer:
    """One kind of file. Every measurement starts from an empty database."""

    def __init__(self, bench: Bench, mysql: MariaDB, link: Callable[[int], Link]) -> None:
        self.bench = bench
        self.mysql = mysql
        self.path = bench.folder() / "links.csv"
        self.peak_mb = {"import": 0.0, "export": 0.0}
        self.export_rates: list[float] = []
        self.bodies: list[bytes] = []
        with self.path.open("w", newline="") as file:
            rows = csv.DictWriter(file, list(link(0)))
            rows.writeheader()
            for first in range(0, ROWS, BATCH):
                links = [link(number) for number in range(first, min(first + BATCH, ROWS))]
                self.bodies.append(json.dumps({"links": links}).encode())
                rows.writerows(x | {"tags": x["tags"][0]} if "tags" in x else x for x in links)

    @contextlib.contextmanager
    def cluster(self) -> Iterator[Cluster]:
        with Cluster(self.bench.folder(), redirects=0, mysql=self.mysql) as cluster:
            yield cluster
            assert cluster.database.value("SELECT COUNT(*) FROM links") == ROWS

    def segue(self, cluster: Cluster, command: str, *arguments: Path) -> tuple[float, Path]:
        """Returns the seconds taken and the output."""
        output = self.path.with_name(f"{command}.out")
        started = time.monotonic()
        with output.open("wb") as file:
            child = subprocess.Popen(
                [program("segue"), command, *arguments],
                env=environment(cluster.client_env),
                stdout=file,
            )
        # The peak that wait4 reports would be this process's, from before the exec.
        while child.poll() is None:
            peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{child.pid}/status").read_text())
            self.peak_mb[command] = max(self.peak_mb[command], int(peak[1]) / 1024 if peak else 0)
            time.sleep(0.02)
        assert child.returncode == 0
        return time.monotonic() - started, output

    def by_command(self) -> Sample:
        with self.cluster() as cluster:
            seconds, _ = self.segue(cluster, "import", self.path)
            export_seconds, exported = self.segue(cluster, "export")
        with exported.open("rb") as lines:
            assert sum(1 for _ in lines) == ROWS + 1
        self.export_rates.append(ROWS / export_seconds)
        return Sample(ROWS / seconds, seconds, seconds)

    def by_api(self) -> Sample:
        with self.cluster() as cluster:
            headers = {"Authorization": f"Bearer {cluster.api().key}"}

            def send(body: bytes) -> None:
                answer = cluster.writer.request("POST", "/api/v1/links:batch", headers, body)
                assert answer.status == 200

            started = time.monotonic()
            in_parallel(send, self.bodies, CONNECTIONS)
            seconds = time.monotonic() - started
        return Sample(ROWS / seconds, seconds, seconds)


def run(bench: Bench) -> None:
    rows = []
    with MariaDB(bench.folder(), **MYSQL_OPTIONS) as mysql:
        for kind, link in (("bare URLs", bare_link), ("full links", full_link)):
            name = f"Rows imported a second, {kind}"
            if bench.wants(name):
                transfer = Transfer(bench, mysql, link)
                bench.compare(name, transfer.by_command, transfer.by_api, HALF_THE_API)
                figures = [min(transfer.export_rates), *transfer.peak_mb.values()]
                rows.append([kind, *map(figure, figures)])
    heading = ["File", "Rows exported a second, at worst", "Import's peak MB", "Export's peak MB"]
    bench.table(f"Transfers of {ROWS:,} rows (their latency above is the whole run)", heading, rows)
