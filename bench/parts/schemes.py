"""Creates a second under each code scheme, and what the Bloom filter saves the hash schemes."""

import contextlib
import statistics

from harness import Cluster, MariaDB, Redis
from harness.codes import SCHEMES

from ..framework import Bench, figure, progress
from .creates import BATCH, MYSQL_OPTIONS, Creator

CANDIDATES = "segue_code_candidates_total"
CONNECTIONS = 4
# Nine rows share the time that three would take elsewhere.
SHARE_OF_ROUND = 1 / 3

VARIANTS: dict[str, dict[str, object]] = {
    **{scheme: {"code_scheme": scheme} for scheme in SCHEMES},
    "murmur, no filter": {"code_scheme": "murmur", "bloom_filter_mb": 0},
    "md5, no filter": {"code_scheme": "md5", "bloom_filter_mb": 0},
}


def row(name: str, creator: Creator, rates: list[float]) -> list[str]:
    creator.check()
    writer = creator.cluster.writer
    looked_up = writer.metric(CANDIDATES, lookup="needed") / writer.metric(CANDIDATES)
    spread = f"{figure(min(rates))} to {figure(max(rates))}"
    return [name, figure(statistics.median(rates)), spread, f"{looked_up:.2%}"]


def run(bench: Bench) -> None:
    """Each row has a database of its own on one server, and the rows take turns."""
    names = [name for name in VARIANTS if bench.wants(name)]
    if not names:
        return
    with contextlib.ExitStack() as running:
        mysql = running.enter_context(MariaDB(bench.folder(), **MYSQL_OPTIONS))
        redis = running.enter_context(Redis(bench.folder()))
        creators = {}
        for name in names:
            cluster = Cluster(
                bench.folder(), redirects=0, writer=VARIANTS[name], mysql=mysql, redis=redis
            )
            creators[name] = Creator(running.enter_context(cluster))

        rates: dict[str, list[float]] = {name: [] for name in names}
        for number in range(bench.rounds):
            for name in names[::-1] if number % 2 else names:
                sample = creators[name].create(bench.seconds * SHARE_OF_ROUND, CONNECTIONS, BATCH)
                rates[name].append(sample.value)
                progress(f"{name}: {figure(sample.value)}")
        bench.table(
            f"Code schemes, with {CONNECTIONS} connections sending batches of {BATCH:,} new URLs",
            ["Scheme", "Creates a second", "Range", "Codes looked up first"],
            [row(name, creators[name], rates[name]) for name in names],
        )
