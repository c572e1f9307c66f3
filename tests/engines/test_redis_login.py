import pytest

from harness import eventually

from .checks import assert_redis_refused, await_served_by_redis, cache_settings, shorten_many
from .redis_setups import ENCODED_PASSWORD, SecuredRedis


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with SecuredRedis(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.mark.parametrize("user, database", [("segue", 3), ("", 5)])
def test_links_are_cached_in_the_database_that_the_url_names(make_cluster, server, user, database):
    server.flush()
    server.client.acl_log_reset()
    url = f"redis://{user}:{ENCODED_PASSWORD}@127.0.0.1:{server.port}/{database}"
    cluster = make_cluster(redis=server, **cache_settings(redis_url=url))
    await_served_by_redis(cluster, shorten_many(cluster, 5))
    assert list(server.client.info("keyspace")) == [f"db{database}"]
    assert server.client.acl_log() == []


@pytest.mark.parametrize(
    "login, path, cause",
    [
        ("segue:wrong-secret@", "", "the user name or password was refused"),
        (":wrong-secret@", "", "the user name or password was refused"),
        ("", "", "NOAUTH"),
        (f":{ENCODED_PASSWORD}@", "/99", "DB index is out of range"),
    ],
)
def test_refusal_is_logged_without_the_password(make_cluster, server, login, path, cause):
    url = f"redis://{login}127.0.0.1:{server.port}{path}"
    cluster = make_cluster(redis=server, **cache_settings(redis_url=url))
    assert_redis_refused(cluster, cause)
    assert not any("wrong-secret" in service.log() for service in cluster.services)


def test_command_that_the_acl_forbids_is_logged(make_cluster, server):
    server.client.execute_command("ACL", "SETUSER", "reader", "on", ">secret", "~*", "+get")
    url = f"redis://reader:secret@127.0.0.1:{server.port}"
    cluster = make_cluster(redis=server, **cache_settings(redis_url=url))
    eventually(lambda: shorten_many(cluster, 1) and "NOPERM" in cluster.writer.log())
