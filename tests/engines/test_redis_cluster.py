import pytest

from harness import Load, Redis, eventually

from .checks import (
    NO_LOCAL_CACHE,
    assert_redirects,
    assert_redis_refused,
    await_served_by_redis,
    cache_settings,
    is_up,
    redis_hits,
    shorten_many,
)
from .redis_setups import PASSWORD, RedisCluster


@pytest.fixture
def group(tmp_path):
    with RedisCluster(tmp_path) as group:
        yield group


@pytest.fixture
def cluster(make_cluster, group):
    return make_cluster(redis=group, redirect=NO_LOCAL_CACHE)


def errors(node, kind):
    count = node.client.info("errorstats").get(f"errorstat_{kind}", "count=0")
    return int(count["count"] if isinstance(count, dict) else count.removeprefix("count="))


def start_moving(slot, source, target):
    target.cluster("SETSLOT", slot, "IMPORTING", source.id)
    source.cluster("SETSLOT", slot, "MIGRATING", target.id)
    keys = source.cluster("GETKEYSINSLOT", slot, 1000)
    source.client.migrate("127.0.0.1", target.port, keys, 0, 30000, auth=PASSWORD)


def finish_moving(slot, source, target):
    for node in (target, source):
        node.cluster("SETSLOT", slot, "NODE", target.id)


def link_slots(node):
    return {node.cluster("KEYSLOT", key) for key in node.client.keys("segue:link:*")}


def test_keys_go_straight_to_their_owners(cluster, group):
    await_served_by_redis(cluster, shorten_many(cluster, 300))
    for node in group.primaries:
        assert node.client.dbsize() > 50
        assert errors(node, "MOVED") == 0


def test_entries_are_found_while_their_slots_move_to_a_new_node(cluster, group):
    links = shorten_many(cluster, 60)
    await_served_by_redis(cluster, links)
    source, target = group.primaries[1], group.spare
    slots = link_slots(source)

    for step, redirection in ((start_moving, "ASK"), (finish_moving, "MOVED")):
        for slot in slots:
            step(slot, source, target)
        before = redis_hits(cluster)
        assert_redirects(cluster, links)
        assert redis_hits(cluster) - before == len(links)
        assert redirection == "MOVED" or errors(source, redirection) >= len(slots)

    assert link_slots(target) == slots

    def goes_straight():
        moved = errors(source, "MOVED")
        assert_redirects(cluster, links)
        return errors(source, "MOVED") == moved

    eventually(goes_straight)


@pytest.mark.parametrize("fault", ["kill", "freeze"])
def test_failover_of_the_only_node_in_the_url_is_followed(cluster, group, fault):
    links = shorten_many(cluster, 30)
    await_served_by_redis(cluster, links)
    with Load(lambda: assert_redirects(cluster, links), pause=0.05):
        getattr(group.primaries[0], fault)()
        eventually(lambda: group.replica.is_primary, timeout=60)
        eventually(lambda: group.replica.client.info()["keyspace_hits"] > 0)
    await_served_by_redis(cluster, links + shorten_many(cluster, 30))
    eventually(lambda: is_up(cluster.writer, "redis"))


def test_plain_url_of_a_cluster_gets_advice(make_cluster, group):
    cluster = make_cluster(
        redis=group, **cache_settings(redis_url=group.url.replace("+cluster", ""))
    )
    assert_redirects(cluster, shorten_many(cluster, 30))
    eventually(lambda: "needs a redis+cluster:// URL" in cluster.writer.log())


def test_cluster_url_of_a_plain_server_gets_its_reason(make_cluster, tmp_path):
    with Redis(tmp_path) as server:
        url = server.url.replace("redis", "redis+cluster")
        cluster = make_cluster(redis=server, **cache_settings(redis_url=url))
        assert_redis_refused(cluster, "cluster support disabled")
