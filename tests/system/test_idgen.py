"""idgen never hands out an ID twice, and only to those who hold its token."""

import pytest

from harness import Idgen, eventually, in_parallel, refused, run, unique
from harness.build import flags


def reserve(idgen, count, transport="rpc"):
    segments = idgen.api(transport).call("Reserve", segments=count).segments
    return [(segment.first, segment.last) for segment in segments]


def segments_of_rows(cluster):
    rows = cluster.sql("SELECT id FROM url_sender_num ORDER BY id")
    return [(id * 1000 - 999, id * 1000) for (id,) in rows]


@pytest.fixture(scope="module")
def pair(make_module_cluster):
    return make_module_cluster(idgens=2, writers=0, redirects=0, idgen={"idgen_token": "new, old"})


@pytest.mark.blackbox
@pytest.mark.parametrize("transport", ["rpc", "grpc"])
@pytest.mark.parametrize("asked, given", [(0, 1), (1, 1), (1000, 1000)])
def test_each_segment_is_a_committed_row(pair, transport, asked, given):
    segments = reserve(pair.idgen, asked, transport)
    assert len(segments) == given
    assert segments == segments_of_rows(pair)[-given:]


@pytest.mark.parametrize("count", [1001, 2**32 - 1])
def test_too_many_segments_are_refused(pair, count):
    with refused("invalid_argument", field="segments") as caught:
        reserve(pair.idgen, count)
    assert "1,000" in caught.error.message


@pytest.mark.parametrize("transport", ["rpc", "grpc"])
def test_any_listed_token_is_accepted_and_no_other(pair, transport):
    assert pair.idgen.api(transport, "old").call("Reserve").segments
    for token, reason in [
        (None, "missing_key"),
        ("ne", "invalid_key"),
        ("new, old", "invalid_key"),
    ]:
        with refused("unauthenticated", reason):
            pair.idgen.api(transport, token).call("Reserve")


def test_a_token_is_not_cut_short_at_a_nul(pair):
    with refused("invalid_argument", field="token"):
        pair.idgen.api("rpc", "new\0more").call("Reserve")


@pytest.mark.parametrize("listener", ["rpc", "grpc"])
def test_a_token_is_required_beyond_loopback(pair, listener):
    settings = {**pair.database.settings, "ops_listen": "", f"{listener}_listen": "0.0.0.0:1"}
    result = run("segue-idgen", *flags(settings), check=False)
    assert result.returncode == 2
    assert "idgen-token" in result.stderr and f"because {listener}-listen" in result.stderr


@pytest.mark.threaded
def test_replicas_share_no_id_when_rows_step_and_interleave(make_cluster):
    stepping = {"auto_increment_increment": 3, "innodb_autoinc_lock_mode": 2}
    cluster = make_cluster(idgens=3, writers=0, redirects=0, mysql_options=stepping)
    answers = in_parallel(lambda i: reserve(cluster.idgens[i % 3], 1 + i * 7), range(60))
    assert [len(answer) for answer in answers] == [1 + i * 7 for i in range(60)]
    given = sorted(segment for answer in answers for segment in answer)
    assert given == segments_of_rows(cluster)
    assert given[1][0] - given[0][0] == 3000


def test_a_commit_of_unknown_outcome_gives_no_id_twice(make_cluster):
    cluster = make_cluster(idgens=0, writers=0, redirects=0)
    idgen = cluster.add(Idgen, start=False)
    proxy = cluster.proxy_mysql(idgen)
    before = reserve(idgen.start(), 2)
    proxy.drop_commit_replies(1)
    after = reserve(idgen, 2)
    rows = segments_of_rows(cluster)
    assert len(rows) == 6 and before + after == rows[:2] + rows[4:]


def test_reserving_needs_only_insert_and_select(make_cluster):
    cluster = make_cluster(idgens=0, writers=0, redirects=0)
    user, name = unique("idgen"), cluster.database.name
    cluster.sql(f"CREATE USER '{user}'@'127.0.0.1' IDENTIFIED BY 'secret'")
    cluster.sql(f"GRANT SELECT, INSERT ON {name}.url_sender_num TO '{user}'@'127.0.0.1'")
    cluster.sql(f"GRANT SELECT ON {name}.schema_migrations TO '{user}'@'127.0.0.1'")
    url = f"mysql://{user}:secret@127.0.0.1:{cluster.mysql.port}/{name}"
    assert reserve(cluster.add(Idgen, mysql_url=url), 3) == segments_of_rows(cluster)


def test_without_mysql_it_says_so_and_then_recovers(make_cluster):
    cluster = make_cluster(idgens=0, writers=0, redirects=0)
    idgen = cluster.add(Idgen, start=False)
    proxy = cluster.proxy_mysql(idgen)
    idgen.start()
    with proxy.cut_off(), refused("unavailable") as caught:
        reserve(idgen, 1)
    assert caught.error.retry_after > 0
    assert eventually(lambda: reserve(idgen, 1), ignoring=[type(caught.error)])
