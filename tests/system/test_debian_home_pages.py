"""Tens of thousands of real URLs, with Node's parser as the judge of where each one goes."""

import json
import subprocess

import pytest

from harness import HttpConnection

BATCH = 1000

NODE_ORACLE = """
const href = (text) => { try { return new URL(text).href; } catch { return null; } };
console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map(href)));
"""


def output_of(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def read_home_pages():
    lines = output_of("apt-cache", "dumpavail", errors="replace").split("\n")
    pages = [line.removeprefix("Homepage: ") for line in lines if line.startswith("Homepage: ")]
    if len(pages) < 10_000:
        pytest.skip("apt has no package lists here: run apt-get update")
    return pages


def assert_all_redirect(node, targets):
    with HttpConnection(node.ports["http"]) as connection:
        for code, target in targets.items():
            answer = connection.request("GET", f"/{code}")
            assert (answer.status, answer.location) == (302, target)


@pytest.mark.slow
def test_every_home_page_redirects_as_node_reads_it_and_survives_a_restart(make_cluster):
    pages = read_home_pages()
    hrefs = json.loads(output_of("node", "-e", NODE_ORACLE, input=json.dumps(pages)))
    cluster = make_cluster()
    results = []
    for start in range(0, len(pages), BATCH):
        results += cluster.api().batch(pages[start : start + BATCH])

    codes = {}
    for page, href, result in zip(pages, hrefs, results, strict=True):
        if href and href.startswith(("http://", "https://")):
            assert "link" in result, (page, result)
            assert result.created == (href not in codes), page
            assert codes.setdefault(href, result.link.code) == result.link.code, page
        elif href:
            assert result.error.reason == "scheme_not_allowed"
            assert href.partition(":")[0] in result.error.message
        else:
            assert result.error.reason == "invalid_url"
    targets = {code: href for href, code in codes.items()}
    assert len(targets) == len(codes) == cluster.database.value("SELECT COUNT(*) FROM links")
    assert_all_redirect(cluster.redirect, targets)

    cluster.redis.flush()
    for service in cluster.services:
        service.restart()
    assert_all_redirect(cluster.redirect, targets)
    print(f"{len(pages)} home pages, {len(targets)} links")
