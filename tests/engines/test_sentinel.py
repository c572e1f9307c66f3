import pytest
import redis

from harness import Load, eventually, holds_within, unique_url

from .checks import (
    NO_LOCAL_CACHE,
    assert_redirects,
    assert_redis_refused,
    await_served_by_redis,
    cache_settings,
    shorten_many,
)
from .redis_setups import Sentinel, SentinelGroup


@pytest.fixture
def group(tmp_path):
    with SentinelGroup(tmp_path) as group:
        yield group


@pytest.fixture
def cluster(make_cluster, group):
    return make_cluster(redis=group, redirect=NO_LOCAL_CACHE)


def order_failover(group):
    command = ("SENTINEL", "FAILOVER", Sentinel.MASTER)
    sentinel = group.sentinels[-1].client
    eventually(lambda: sentinel.execute_command(*command), ignoring=[redis.RedisError])


def writes_through_to(cluster, server):
    (link,) = shorten_many(cluster, 1)
    return eventually(lambda: server.client.keys(f"*{link.code}"), timeout=1)


FAILOVERS = {
    "killed": lambda group: group.primary.kill(),
    "frozen": lambda group: group.primary.freeze(),
    "ordered": order_failover,
}


@pytest.mark.parametrize("cause", FAILOVERS)
def test_failover_is_followed_and_fails_no_visit(cluster, group, cause):
    links = shorten_many(cluster, 10)
    await_served_by_redis(cluster, links)
    successor = group.servers[1]
    with Load(lambda: assert_redirects(cluster, links), pause=0.05):
        FAILOVERS[cause](group)
        eventually(lambda: group.primary is successor, timeout=60)
        eventually(lambda: writes_through_to(cluster, successor))
        eventually(lambda: successor.client.info()["keyspace_hits"] > len(links))
    await_served_by_redis(cluster, links)


def test_edit_that_a_failover_lost_from_redis_still_holds(cluster, group):
    old_primary, successor = group.servers
    (link,) = shorten_many(cluster, 1)
    (key,) = eventually(lambda: successor.client.keys(f"*{link.code}"))
    old_entry = successor.client.get(key)
    edited = cluster.edit(link, url=unique_url())
    holds_within(1, lambda: cluster.visit(link).outcome == edited.url)

    old_primary.kill()
    eventually(lambda: group.primary is successor, timeout=60)
    await_served_by_redis(cluster, [edited])
    successor.client.set(key, old_entry)
    assert_redirects(cluster, [edited])


def test_any_one_sentinel_is_enough_to_start_and_none_to_go_on(make_cluster, group):
    *others, last = group.sentinels
    others[0].kill()
    others[1].freeze()
    cluster = make_cluster(redis=group, redirect=NO_LOCAL_CACHE)
    await_served_by_redis(cluster, shorten_many(cluster, 3))
    last.kill()
    await_served_by_redis(cluster, shorten_many(cluster, 3))


def test_unknown_master_is_named_as_the_cause(make_cluster, group):
    url = group.url.replace(f"/{Sentinel.MASTER}", "/misspelt")
    cluster = make_cluster(redis=group, **cache_settings(redis_url=url))
    assert_redis_refused(cluster, "no sentinel knows the master")
