import pytest

from .certificates import Authority
from .checks import assert_redirects, migrate, shorten_many
from .mysql_setups import PASSWORD, Server


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture(scope="module")
def server(authority, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("mysql"), certificate=authority.issue()) as server:
        yield server


def assert_refused(database, result, *causes):
    assert result.returncode == 1
    assert any(cause in result.stderr for cause in causes), result.stderr
    assert PASSWORD not in result.stderr
    assert database.sql("SHOW TABLES") == []


def test_services_use_tls(make_cluster, server):
    cluster = make_cluster(mysql=server)
    assert_redirects(cluster, shorten_many(cluster, 3))
    assert int(server.status("Ssl_finished_accepts")) >= len(cluster.services)


def test_host_may_be_a_name(server):
    url = server.create_database().url.replace("127.0.0.1", "localhost")
    assert migrate(url, **server.settings).returncode == 0


def test_required_encrypts_without_an_authority(server):
    assert migrate(server.create_database().url.replace("verify", "required")).returncode == 0


def test_off_is_plain_text(server):
    database = server.create_database()
    result = migrate(database.url.replace("verify", "off"), **server.settings)
    assert_refused(database, result, "Access denied")


@pytest.mark.parametrize(
    "query, has_ca_file",
    [("?tls=verify", True), ("?tls=verify", False), ("?tls=required", True), ("", True)],
)
def test_certificate_of_another_authority_is_refused(server, tmp_path, query, has_ca_file):
    database = server.create_database()
    ca_file = Authority(tmp_path, "other").file if has_ca_file else None
    result = migrate(database.url.replace("?tls=verify", query), mysql_ca_file=ca_file)
    assert_refused(database, result, "certificate")


def test_certificate_of_another_host_is_refused(authority, tmp_path):
    with Server(tmp_path, certificate=authority.issue("other", "DNS:other.example")) as server:
        database = server.create_database()
        for host in ("127.0.0.1", "localhost"):
            result = migrate(database.url.replace("127.0.0.1", host), **server.settings)
            assert_refused(database, result, "certificate")


def test_server_without_tls_is_refused(authority, tmp_path):
    with Server(tmp_path) as server:
        database = server.create_database()
        for mode, ca_file in (("required", None), ("verify", authority.file)):
            result = migrate(f"{database.url}?tls={mode}", mysql_ca_file=ca_file)
            assert_refused(database, result, "TLS is required", "SSL is required")
