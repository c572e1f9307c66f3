"""Redirects for each CPU-second beside nginx, and what a counted click costs the whole system."""

import statistics
import time
from pathlib import Path

from harness import Cluster, Redirect

from ..framework import Bench, Sample, Target, figure, progress
from ..nginx import Nginx
from ..traffic import ON_SERVER_CPU, Traffic, cpu_seconds, visit

LINKS = 100_000
BATCH = 1000
LONG_ENOUGH = 300


class Site:
    """A cluster with its links, and the number of redirects that it should have counted."""

    def __init__(self, cluster: Cluster, folder: Path) -> None:
        self.cluster = cluster
        self.targets = self._shorten_all()
        self.links = folder / "links.txt"
        self.links.write_text("".join(f"{path} {url}\n" for path, url in self.targets.items()))
        self.redirects = 0

    def _shorten_all(self) -> dict[str, str]:
        links: dict[str, tuple[str, str]] = {}
        made = 0
        while len(links) < LINKS:
            numbers = range(made, made + min(BATCH, LINKS - len(links)))
            made += len(numbers)
            urls = [f"https://shop.example.com/orders/{n}?utm_source=sms" for n in numbers]
            for result in self.cluster.api().batch(urls):
                # nginx cannot tell apart codes that differ only in case.
                links[result.link.code.lower()] = (f"/{result.link.code}", result.link.url)
        return dict(links.values())

    def start_node(self, **settings: object) -> Redirect:
        node = self.cluster.add(Redirect, start=False, threads=1, **settings)
        node.wrapper = ON_SERVER_CPU
        node.start()
        self.visit(node, LONG_ENOUGH, "once")
        return node

    def visit(self, node: Redirect, seconds: float, order: str, reconnect: bool = False) -> Traffic:
        traffic = visit(node.ports["http"], self.links, seconds, order, reconnect=reconnect)
        self.redirects += traffic.requests
        return traffic

    def backlog(self) -> int:
        """Redirects that do not show in the links' totals yet."""
        counted = self.cluster.database.value("SELECT COALESCE(SUM(clicks), 0) FROM click_totals")
        return self.redirects - int(counted)

    def await_clicks(self) -> None:
        """Every redirect is counted, once. It also keeps that work out of the next round."""
        deadline = time.monotonic() + LONG_ENOUGH
        while (backlog := self.backlog()) != 0:
            assert backlog > 0, f"{-backlog} clicks too many were counted"
            assert time.monotonic() < deadline, f"{backlog} clicks were never counted"
            time.sleep(0.5)  # Asking costs MySQL some of the CPU time that is being measured.


def compare_with_nginx(
    bench: Bench,
    site: Site,
    nginx: Nginx,
    node: Redirect,
    name: str,
    target: Target,
    reconnect: bool = False,
) -> None:
    def ours() -> Sample:
        before = cpu_seconds(node.pid)
        traffic = site.visit(node, bench.seconds, "uniform", reconnect)
        site.await_clicks()
        return Sample(traffic.requests / (cpu_seconds(node.pid) - before), traffic.p50, traffic.p99)

    def reference() -> Sample:
        before = cpu_seconds(nginx.pid)
        traffic = visit(nginx.port, site.links, bench.seconds, reconnect=reconnect)
        return Sample(
            traffic.requests / (cpu_seconds(nginx.pid) - before), traffic.p50, traffic.p99
        )

    bench.compare(f"Redirects per CPU-second, {name}", ours, reference, target)


def whole_system(bench: Bench, site: Site, node: Redirect, order: str) -> list[str]:
    """One long run at full speed, with the backlog of clicks noted after each stretch of it."""
    cluster = site.cluster
    processes = [node, cluster.writer, cluster.mysql, cluster.redis]
    before = [cpu_seconds(process.pid) for process in processes]
    stretches, backlogs = [], []
    for _ in range(bench.rounds):
        stretches.append(site.visit(node, 6 * bench.seconds, order))
        backlogs.append(site.backlog())
        progress(f"Whole system, {order}: {backlogs[-1]:,} clicks wait")
    site.await_clicks()
    requests = sum(stretch.requests for stretch in stretches)
    costs = [(cpu_seconds(p.pid) - start) / requests * 1e6 for p, start in zip(processes, before)]
    rate = statistics.median(stretch.requests / stretch.seconds for stretch in stretches)
    waiting = ", ".join(f"{backlog / rate:.1f}" for backlog in backlogs)
    return [order, figure(rate), *(f"{cost:.2f}" for cost in [*costs, sum(costs)]), waiting]


def run(bench: Bench) -> None:
    folder = bench.folder()
    mysql = {"innodb_buffer_pool_size": "512M", "innodb_log_file_size": "256M"}
    with Cluster(folder, redirects=0, mysql_options=mysql) as cluster:
        progress(f"Shortening {LINKS:,} URLs")
        site = Site(cluster, folder)
        cached, uncached = site.start_node(), site.start_node(local_cache_mb=0)
        site.await_clicks()
        with Nginx(folder, site.targets) as nginx:
            compare_with_nginx(bench, site, nginx, cached, "cached", Target(1.0, 1.15))
            compare_with_nginx(bench, site, nginx, uncached, "from Redis", Target(0.7, 0.9))
            compare_with_nginx(
                bench, site, nginx, cached, "new connections", Target(0.95, 1.1), True
            )
        bench.table(
            "CPU µs for each redirect with its click, and the backlog of clicks as the run goes on",
            ["Traffic", "Redirects/s", "Redirect", "Writer", "MySQL", "Redis", "All", "Backlog, s"],
            [
                whole_system(bench, site, cached, order)
                for order in ("uniform", "zipf")
                if bench.wants(f"whole system, {order}")
            ],
        )
