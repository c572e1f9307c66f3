"""A server that allows fewer connections than a service would like."""

from harness import eventually, in_parallel, unique, unique_url


def test_requests_use_the_connections_that_are_allowed(make_cluster):
    cluster = make_cluster(redirects=0, writer={"mysql_connections": 12}, start=False)
    user = unique("limited")
    cluster.sql("CREATE USER %s@'127.0.0.1' WITH MAX_USER_CONNECTIONS 6", user)
    cluster.sql(f"GRANT ALL ON {cluster.database.name}.* TO %s@'127.0.0.1'", user)
    cluster.writer.settings["mysql_url"] = cluster.database.url.replace("root@", f"{user}@")
    cluster.start()
    link = cluster.shorten(unique_url())

    def read_until_a_connection_is_refused():
        assert set(in_parallel(lambda _: cluster.api().get(link).url, range(48))) == {link.url}
        return "cannot open another MySQL connection" in cluster.writer.log()

    eventually(read_until_a_connection_is_refused)
    for _ in range(30):
        assert cluster.api().get(link).url == link.url
