"""What the engines' tests ask of a cluster."""

from harness import ApiError, eventually, run, unique_url
from harness.build import flags

# Every visit then goes to Redis.
NO_LOCAL_CACHE = {"local_cache_mb": 0}


def cache_settings(**settings):
    """make_cluster's options that give these to the services that use Redis."""
    return {"writer": settings, "redirect": {**NO_LOCAL_CACHE, **settings}}


def shorten_many(cluster, count):
    links = []
    while len(links) < count:
        urls = [unique_url() for _ in range(min(count - len(links), 500))]
        links += [result.link for result in cluster.api().batch(urls)]
    return links


def shorten_eventually(cluster, url=None):
    url = url or unique_url()
    return eventually(lambda: cluster.shorten(url), timeout=60, ignoring=[ApiError])


def assert_redirects(cluster, links):
    for link in links:
        assert cluster.visit_everywhere(link) == {link.url}


def redis_hits(cluster):
    return cluster.redirect.metric("segue_redirect_lookups_total", level="redis", result="hit")


def await_served_by_redis(cluster, links):
    """Until one visit to each of the links is a hit. Every visit on the way must redirect."""

    def all_hit():
        before = redis_hits(cluster)
        outcomes.update(cluster.visit(link).outcome == link.url for link in links)
        return redis_hits(cluster) - before == len(links)

    outcomes = set()
    eventually(all_hit, timeout=60)
    assert outcomes == {True}


def is_up(service, dependency):
    return service.metric("segue_dependency_up", dependency=dependency) == 1


def assert_redis_refused(cluster, cause):
    """The services say why, and work without it."""
    for service in (cluster.writer, cluster.redirect):
        eventually(lambda: cause in service.log())
        assert not is_up(service, "redis")
    assert_redirects(cluster, shorten_many(cluster, 1))


def migrate(url, **settings):
    return run("segue", "migrate", *flags({"mysql_url": url, **settings}))
