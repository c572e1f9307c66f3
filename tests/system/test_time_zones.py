"""Times are UTC, wherever the machines think that they are."""

import time

from harness import parse_time, unique_url


def test_times_are_utc_with_mysql_and_the_services_in_other_zones(make_cluster):
    cluster = make_cluster(mysql_options={"default_time_zone": "-07:00"}, env={"TZ": "NPT-5:45"})
    api, before = cluster.api(), time.time()
    link = api.shorten(unique_url(), expires_at="2040-01-01T08:00:00+08:00")
    assert api.get(link).expires_at == link.expires_at == "2040-01-01T00:00:00Z"
    assert before - 0.001 <= parse_time(link.created_at) <= time.time()
    assert cluster.visit_everywhere(api.shorten(link.url, ttl_seconds=600)) == {link.url}
