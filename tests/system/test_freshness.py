"""An edit holds on every node within a second, whatever Redis does."""

import contextlib
import time

import pytest

from harness import Load, Redirect, eventually, holds_within, unique_url


class Watch:
    """Visits links on one node, and fails on any stale answer to a visit that began too late."""

    def __init__(self, node, links):
        self.node = node
        self.allowed = {link.code: {link.url: float("inf")} for link in links}

    def expect(self, link, outcome):
        self.allowed[link.code][outcome] = float("inf")

    def acknowledge(self, link):
        self.allowed[link.code][link.url] = time.monotonic() + 1

    def step(self):
        for code, allowed in self.allowed.items():
            began = time.monotonic()
            outcome = self.node.visit(code).outcome
            assert began < allowed.get(outcome, 0), f"{self.node.name} gave {outcome} for {code}"


@contextlib.contextmanager
def healthy(redis):
    yield


def frozen(redis):
    return redis.frozen()


def down(redis):
    return redis.down()


def change_each(cluster, links, watches):
    """Edits the first link, disables the second and deletes the third. Returns the outcomes."""
    target = unique_url()
    changes = (
        (target, lambda link: cluster.edit(link, url=target)),
        (410, lambda link: cluster.edit(link, disabled=True)),
        (410, cluster.delete),
    )
    for link, (outcome, change) in zip(links, changes):
        for watch in watches:
            watch.expect(link, outcome)
        change(link)
        for watch in watches:
            watch.acknowledge(link)
    return [outcome for outcome, _ in changes]


def run_on(loads, seconds):
    end = time.monotonic() + seconds
    eventually(lambda: time.monotonic() > end)
    for load in loads:
        load.advance(3)


@pytest.fixture(scope="module")
def nodes(make_module_cluster):
    """One node has an in-process cache, and the other depends on Redis."""
    cluster = make_module_cluster()
    cluster.add(Redirect, local_cache_mb=0)
    return cluster


@contextlib.contextmanager
def watched(cluster):
    links = [cluster.shorten(unique_url()) for _ in range(3)]
    watches = [Watch(node, links) for node in cluster.redirects]
    with contextlib.ExitStack() as stack:
        loads = [stack.enter_context(Load(watch.step, pause=0.02)) for watch in watches]
        run_on(loads, 0)
        yield links, watches, loads


@pytest.mark.threaded
@pytest.mark.parametrize("state", [healthy, frozen, down])
def test_changes_hold_within_a_second_under_load(nodes, state):
    with watched(nodes) as (links, watches, loads):
        with state(nodes.redis):
            change_each(nodes, links, watches)
            run_on(loads, 1)
        run_on(loads, 0.5)


def test_changes_hold_when_redis_returns_with_an_older_snapshot(nodes):
    redis = nodes.redis
    with watched(nodes) as (links, watches, loads):
        keys = [f"segue:link:{link.code}" for link in links]
        eventually(lambda: redis.client.exists(*keys) == len(keys))
        redis.client.save()
        outcomes = change_each(nodes, links, watches)
        redis.kill()
        redis.start()
        assert redis.client.exists(*keys) == len(keys)
        run_on(loads, 1.5)
    assert [nodes.visit_everywhere(link) for link in links] == [{outcome} for outcome in outcomes]


def test_node_that_starts_on_a_stale_redis_serves_no_old_target(make_cluster):
    cluster = make_cluster()
    link = cluster.shorten(unique_url())
    key = f"segue:link:{link.code}"
    stale = eventually(lambda: cluster.redis.client.get(key))
    edited = cluster.edit(link, url=unique_url())
    edited_at = time.monotonic()
    eventually(lambda: time.monotonic() > edited_at + 1)
    for _ in range(3):
        with cluster.redirect.down():
            cluster.redis.client.set(key, stale)
        assert cluster.visit_everywhere(link) == {edited.url}


def test_miss_that_no_visitor_was_told_of_does_not_hide_a_new_link(make_cluster):
    cluster = make_cluster(start=False, redirect={"threads": 1})
    proxy = cluster.proxy_mysql(cluster.redirect)
    cluster.start().shorten(unique_url())
    with proxy.cut_off():
        assert cluster.visit("new").status == 503
    # The query has outlived its visitor, and finds nothing.
    eventually(lambda: cluster.redirect.metric("segue_redirect_lookups_total", level="mysql"))
    link = cluster.shorten(unique_url(), alias="new")
    assert eventually(lambda: cluster.visit_everywhere(link) - {503}) == {link.url}


@pytest.mark.parametrize("log", ["kept", "trimmed"])
def test_node_that_was_cut_off_from_mysql_catches_up(make_cluster, log):
    cluster = make_cluster(start=False)
    proxy = cluster.proxy_mysql(cluster.redirect)
    link = cluster.start().shorten(unique_url())
    assert cluster.visit_everywhere(link) == {link.url}
    with proxy.cut_off():
        edited = cluster.edit(link, url=unique_url())
        if log == "trimmed":
            cluster.sql("UPDATE change_counter SET trimmed = latest")
            cluster.sql("DELETE FROM changes")
        assert cluster.visit_everywhere(link) <= {link.url, edited.url}
    holds_within(1, lambda: cluster.visit_everywhere(link) == {edited.url})
