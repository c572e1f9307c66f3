"""Limits, wrong values and text that looks like code."""

import html

import pytest

from harness import ApiError, eventually, refused, unique, unique_url

pytestmark = pytest.mark.blackbox


def url_of(size):
    return unique_url().ljust(size, "x")


def tags_of(count, length):
    return [chr(0x1F600 + number) * length for number in range(count)]


# The field, its limit, and a value of a given size. Characters are four bytes where they may be.
LIMITS = {
    "url": ("url", 8192, url_of),
    "alias": ("alias", 64, lambda size: unique().ljust(size, "x")),
    "title": ("title", 512, lambda size: "🚀" * size),
    "tag count": ("tags", 16, lambda size: tags_of(size, 64)),
    "tag length": ("tags", 64, lambda size: tags_of(2, size)),
    "owner": ("owner", 64, lambda size: "é" * (size // 2) + "x" * (size % 2)),
    "external_id": ("external_id", 128, lambda size: unique().ljust(size, "x")),
}

WRONG_VALUES = [
    ("url", {"url": ""}),
    ("url", {"url": "https://"}),
    ("url", {"url": "javascript:alert(1)"}),
    ("url", {"url": "https://user:secret@example.com/"}),
    ("url", {"url": "https://example.com/\r\nSet-Cookie: a=b"}),
    ("url", {"url": "https://example.com/a\0b"}),
    ("url", {"url": "https://example.com/" + "é" * 1400}),
    ("title", {"title": "a\0b"}),
    ("tags", {"tags": [""]}),
    ("tags", {"tags": ["one\ntwo"]}),
    ("redirect", {"redirect": "303"}),
    ("ttl_seconds", {"ttl_seconds": 2**62}),
    ("ttl_seconds", {"ttl_seconds": 60, "expires_at": "2140-01-01T00:00:00Z"}),
]

HOSTILE_TEXTS = [
    "<script>alert(1)</script>",
    "\"'><img src=x onerror=alert(1)>",
    "'); DROP TABLE links; --",
    "\\' OR 1=1 -- \\",
    "%s%n ? {0} $1",
]


@pytest.mark.parametrize("name", LIMITS)
def test_field_is_kept_whole_at_its_limit_and_refused_past_it(cluster, api, name):
    field, limit, value_of = LIMITS[name]
    value = value_of(limit)
    link = api.shorten(**{"url": unique_url(), field: value})
    assert api.get(link)["code" if field == "alias" else field] == value
    assert cluster.visit_everywhere(link) == {link.url}
    for size in (limit + 1, limit * 200):
        with refused("invalid_argument", field=field) as caught:
            api.shorten(**{"url": unique_url(), field: value_of(size)})
        assert str(limit) in caught.error.message.replace(",", "")
        if field in ("url", "title", "tags"):
            with refused("invalid_argument", field=field):
                api.edit(link, **{field: value_of(size)})


def test_batch_and_page_are_refused_past_a_thousand(cluster, transport):
    owner = cluster.new_owner(transport=transport)
    for size in (1001, 10000):
        with refused("invalid_argument", field="links") as batch:
            owner.batch(["a.example"] * size)
        with refused("invalid_argument", field="limit") as page:
            owner.call("List", limit=size)
        assert all("1000" in caught.error.message.replace(",", "") for caught in (batch, page))
    assert owner.list() == []


@pytest.mark.slow
def test_full_batch_of_the_largest_links_is_stored(cluster):
    owner = cluster.new_owner()
    largest = {"title": "🚀" * 512, "tags": tags_of(16, 64)}
    items = [{"url": url_of(8192), "external_id": str(n), **largest} for n in range(1000)]
    # A busy machine may not store 14 MB within one call's deadline, so retry as a caller would.
    eventually(lambda: all("link" in result for result in owner.batch(items)), ignoring=[ApiError])
    assert sorted(link.url for link in owner.list(limit=1000)) == sorted(i["url"] for i in items)


def test_wrong_value_is_named_and_nothing_is_stored(cluster, transport):
    owner = cluster.new_owner(transport=transport)
    link = owner.shorten(unique_url())
    for field, values in WRONG_VALUES:
        with refused("invalid_argument", field=field) as caught:
            owner.shorten(**{"url": unique_url(), **values})
        assert caught.error.reason and caught.error.message
        with refused("invalid_argument", field=field):
            owner.edit(link, **values)
    assert owner.list() == [link]


def test_wrong_value_in_a_batch_fails_its_item_alone(cluster, transport):
    owner = cluster.new_owner(transport=transport)
    items = [{"url": unique_url(), **values} for _, values in WRONG_VALUES]
    *failures, good = owner.batch([*items, unique_url()])
    assert [result.error.field for result in failures] == [field for field, _ in WRONG_VALUES]
    assert owner.list() == [good.link]


@pytest.mark.parametrize("alias", ["api", "healthz", "readyz", "metrics", "a b", "a+", "a?b", ".."])
def test_alias_that_no_visit_could_reach_is_refused(cluster, alias):
    with refused("invalid_argument", field="alias"):
        cluster.shorten(unique_url(), alias=alias)


@pytest.mark.parametrize("moment", ["1970-01-01T00:00:00Z", "1960-01-01T00:00:00Z"])
def test_time_at_or_before_the_epoch_is_not_taken_for_none(cluster, moment):
    owner = unique()
    items = [
        {"url": unique_url(), "owner": owner, name: moment} for name in ("expires_at", "created_at")
    ]
    expired, old = cluster.api().batch(items)
    assert "error" in expired or cluster.visit_everywhere(expired.link) == {410}
    assert "error" in old or old.link in cluster.api().list(owner=owner)


@pytest.mark.parametrize("text", HOSTILE_TEXTS)
def test_text_that_looks_like_code_stays_text_in_every_query(cluster, text):
    key = cluster.api().create_key(unique() + text, name=text)
    owner = cluster.api(key=key.key)
    owner.shorten(unique_url(), title="bystander", tags=["bystander"])
    link = owner.shorten(f"https://example.com/#{text}", title=text, tags=[text], external_id=text)
    assert (link.owner, link.title, link.tags, link.external_id) == (key.owner, text, [text], text)
    for filters in ({"query": text}, {"tag": text}, {"external_id": text}, {"url": link.url}):
        assert cluster.api().list(owner=key.owner, **filters) == [link]
    assert owner.get(owner.edit(link, title=text * 2)).title == text * 2
    for operation in (owner.get, owner.delete, owner.stats):
        with refused("not_found"):
            operation(text)


@pytest.mark.parametrize("tail, redirect", [("+", "302"), ("", "page")])
def test_text_that_looks_like_code_stays_text_on_every_page(make_cluster, tail, redirect):
    cluster = make_cluster(writer={"allowed_schemes": "https,myapp"})
    markup = "\"'><img src=x onerror=alert(1)></script>&lt;"
    link = cluster.shorten(f"myapp:{markup}", title=markup, redirect=redirect)
    page = cluster.visit(link, tail).text
    assert "<img src=x" in link.url
    assert link.url in html.unescape(page)
    assert "<img src=x" not in page + cluster.visit("", markup.replace(" ", "%20")).text
