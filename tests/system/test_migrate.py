"""`segue migrate`, and what the services do with a schema that is not theirs."""

import pytest

from harness import ROOT, ApiError, eventually, in_parallel, refused, run, unique_url

LATEST = len(list((ROOT / "lib/store/migrations").glob("*.sql")))


def state(cluster):
    tables = ("schema_migrations", "secrets", "change_counter")
    return [cluster.sql(f"SELECT * FROM {table}") for table in tables]


def add_next_version(cluster, usable_from):
    cluster.sql("INSERT INTO schema_migrations VALUES (%s, %s, 0)", LATEST + 1, usable_from)


def assert_serves(cluster):
    assert all(eventually(service.is_ready) for service in cluster.services)
    link = eventually(lambda: cluster.shorten(unique_url()), ignoring=[ApiError])
    eventually(lambda: cluster.visit_everywhere(link) == {link.url})
    return link


def assert_refuses_to_serve(cluster, code, advice):
    for service in cluster.services:
        eventually(lambda: advice in service.log() and not service.is_ready(), ignoring=[OSError])
        assert service.ops("/healthz").status == 200
    assert cluster.visit_everywhere(code) == {503}
    with refused("unavailable", "wrong_schema"):
        cluster.shorten(unique_url())
    with refused("unavailable", "wrong_schema"):
        cluster.idgen.api("rpc").call("Reserve")


@pytest.mark.blackbox
def test_migrating_again_changes_nothing(cluster):
    link, before = cluster.shorten(unique_url()), state(cluster)
    assert "up to date" in cluster.migrate().stdout
    assert state(cluster) == before
    assert cluster.api().get(link) == link


def test_concurrent_migrations_all_succeed(make_cluster):
    cluster = make_cluster(start=False)
    in_parallel(lambda _: cluster.migrate(), range(6))
    assert [len(rows) for rows in state(cluster)] == [LATEST, 1, 1]
    assert_serves(cluster.start())


def test_migration_that_was_interrupted_resumes_and_keeps_the_code_key(make_cluster):
    cluster = make_cluster(start=False)
    cluster.migrate()
    before = state(cluster)
    cluster.sql("DELETE FROM schema_migrations")
    cluster.sql("DROP TABLE blocked_hosts")
    assert_serves(cluster.start())
    assert state(cluster)[1:] == before[1:]


def test_database_that_does_not_exist_is_named(mysql_server):
    result = run("segue", "migrate", "--wait=1s", f"--mysql-url={mysql_server.url('absent')}")
    assert result.returncode == 1
    assert "absent" in result.stderr


def test_services_wait_for_a_missing_schema(make_cluster):
    cluster = make_cluster(start=False)
    for service in cluster.services:
        service.start(wait=False)
    assert_refuses_to_serve(cluster, "anycode", "segue migrate")
    cluster.migrate()
    assert_serves(cluster)


def test_services_use_the_next_releases_schema(make_cluster):
    cluster = make_cluster(start=False)
    cluster.migrate()
    cluster.sql("ALTER TABLE links ADD COLUMN added_later INT NOT NULL DEFAULT 0 FIRST")
    add_next_version(cluster, usable_from=LATEST)
    link = assert_serves(cluster.start())
    assert cluster.edit(link, title="x").title == "x"


def test_running_services_stop_serving_a_schema_too_new_for_them(make_cluster):
    cluster = make_cluster()
    link = assert_serves(cluster)
    add_next_version(cluster, usable_from=LATEST + 1)
    assert_refuses_to_serve(cluster, link.code, "upgrade Segue")
    assert cluster.migrate(check=False).returncode == 1
    cluster.sql("DELETE FROM schema_migrations WHERE version > %s", LATEST)
    assert_serves(cluster)
