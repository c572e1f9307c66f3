import pytest

from harness import ApiError, eventually, holds_within, refused, unique_url

from .checks import assert_redirects, is_up, shorten_eventually, shorten_many
from .mysql_setups import Replicated


@pytest.fixture
def hosts(tmp_path):
    with Replicated(tmp_path) as hosts:
        yield hosts


@pytest.fixture
def cluster(hosts, make_cluster):
    return make_cluster(mysql=hosts)


FAULTS = {
    "killed": lambda primary: primary.kill(),
    "frozen": lambda primary: primary.freeze(),
    "demoted": lambda primary: primary.sql("SET GLOBAL read_only = 1"),
}


def test_replica_is_never_read(cluster, hosts):
    hosts.replica.sql("STOP SLAVE")
    with cluster.redis.down():
        assert_redirects(cluster, shorten_many(cluster, 20))


@pytest.mark.parametrize("fault", FAULTS)
def test_every_service_moves_to_the_new_primary(cluster, hosts, fault):
    (old,) = shorten_many(cluster, 1)
    assert_redirects(cluster, [old])
    hosts.await_replica()
    FAULTS[fault](hosts.primary)
    hosts.promote_replica()

    new = shorten_eventually(cluster)
    assert cluster.sql("SELECT url FROM links WHERE code = %s", new.code) == [(new.url.encode(),)]
    eventually(lambda: cluster.idgen.api("rpc").call("Reserve"), ignoring=[ApiError])
    cluster.redis.flush()
    eventually(lambda: cluster.visit(new).outcome == new.url)

    edited = eventually(lambda: cluster.edit(old, url=unique_url()), ignoring=[ApiError])
    eventually(lambda: cluster.visit(old).outcome == edited.url)
    edited = cluster.edit(old, url=unique_url())
    holds_within(1, lambda: cluster.visit(old).outcome == edited.url)


def test_without_a_writable_host_cached_links_redirect_and_creates_wait(cluster, hosts):
    links = shorten_many(cluster, 3)
    assert_redirects(cluster, links)
    hosts.primary.sql("SET GLOBAL read_only = 1")
    eventually(lambda: not is_up(cluster.redirect, "mysql"))
    with refused("unavailable"):
        cluster.shorten(unique_url())
    assert_redirects(cluster, links)
    assert cluster.visit("unknown").outcome == 503
    assert "the server is read-only" in cluster.writer.log()

    hosts.primary.sql("SET GLOBAL read_only = 0")
    assert_redirects(cluster, [shorten_eventually(cluster)])
