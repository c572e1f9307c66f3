"""Finding links: order, cursors and filters."""

import itertools
import time

import pytest

from harness import eventually, refused, rfc3339, unique, unique_url

pytestmark = pytest.mark.blackbox


def codes(links):
    return [link.code for link in links]


def newest_first(links):
    return codes(links)[::-1]


def test_pages_hold_each_link_once_newest_first(cluster, transport):
    owner = cluster.new_owner(transport=transport)
    links = [owner.shorten(unique_url()) for _ in range(7)]
    pages = list(owner.pages(limit=3))
    assert [len(page.links) for page in pages] == [3, 3, 1]
    assert [link for page in pages for link in page.links] == links[::-1]


def test_order_is_that_of_created_at_and_not_of_arrival(cluster):
    owner = unique()
    for year in (2011, 2013, 2012):
        cluster.shorten(unique_url(), owner=owner, created_at=f"{year}-01-01T00:00:00Z")
    years = [link.created_at[:4] for link in cluster.api().list(owner=owner, limit=2)]
    assert years == ["2013", "2012", "2011"]


@pytest.mark.parametrize("by", ["owner", "tag", "url"])
def test_cursor_passes_through_links_of_the_same_instant(cluster, by):
    filters = {"owner": unique(), "tag": unique(), "url": unique_url()}
    item = {"url": filters["url"], "owner": filters["owner"], "tags": [filters["tag"]]}
    made = cluster.api().batch([{**item, "created_at": "2015-01-01T00:00:00Z"}] * 25)
    found = cluster.api().list(limit=4, **{by: filters[by]})
    assert sorted(codes(found)) == sorted(result.link.code for result in made)


def test_cursor_is_not_upset_by_creates_and_deletes_between_pages(cluster):
    owner = cluster.new_owner()
    links = [owner.shorten(unique_url()) for _ in range(5)]
    first = owner.call("List", limit=2)
    owner.shorten(unique_url())
    owner.delete(first.links[-1])
    other_writer = cluster.writers[1].api(key=owner.key)
    assert other_writer.call("List", cursor=first.next_cursor).links == links[2::-1]


def test_page_holds_a_hundred_links_by_default_and_a_thousand_at_most(cluster):
    owner = cluster.new_owner()
    owner.batch([unique_url() for _ in range(1000)])
    owner.shorten(unique_url())
    assert len(owner.call("List").links) == 100
    assert [len(page.links) for page in owner.pages(limit=1000)] == [1000, 1]


def test_every_combination_of_filters_finds_exactly_its_links(cluster):
    owners, tags = [cluster.new_owner(), cluster.new_owner()], [unique(), unique()]
    urls, external_id = [unique_url(), unique_url()], unique()
    links = []
    for owner, url in itertools.product(owners, urls):
        links.append(owner.shorten(url))
        links += [owner.shorten(url, tags=some) for some in (tags[:1], tags[1:], tags)]
    links += [owner.shorten(urls[0], tags=tags[:1], external_id=external_id) for owner in owners]
    filters = {
        "owner": (owners[0].owner, lambda link: link.owner == owners[0].owner),
        "tag": (tags[0], lambda link: tags[0] in link.tags),
        "url": (urls[0], lambda link: link.url == urls[0]),
        "external_id": (external_id, lambda link: link.external_id == external_id),
    }
    for count in range(1, len(filters) + 1):
        for names in itertools.combinations(filters, count):
            asked = {name: filters[name][0] for name in names}
            matching = [link for link in links if all(filters[name][1](link) for name in names)]
            own = [link for link in matching if link.owner == owners[0].owner]
            assert codes(cluster.api().list(limit=3, **asked)) == newest_first(matching), names
            assert codes(owners[0].list(limit=3, **asked)) == newest_first(own), names


def test_url_filter_takes_the_url_as_it_was_typed(cluster):
    name = unique()
    link = cluster.shorten(f"https://bücher.example/{name} x")
    assert cluster.api().list(url=f"BÜCHER.example/{name} x") == [link]


def test_filters_follow_an_edit(cluster):
    owner, tag = cluster.new_owner(), unique()
    link = owner.shorten(unique_url())
    tagged = owner.edit(link, tags=[tag])
    assert owner.list(tag=tag) == owner.list(url=link.url) == [tagged]
    disabled = owner.edit(link, disabled=True)
    assert owner.list(tag=tag) == owner.list(url=link.url) == [disabled]
    moved = owner.edit(link, url=unique_url(), tags=["new"])
    assert owner.list(tag=tag) == owner.list(url=link.url) == []
    assert owner.list(tag="new") == owner.list(url=moved.url) == [moved]


def test_query_finds_text_in_the_code_title_or_url_in_any_case(cluster, transport):
    owner, word = cluster.new_owner(transport=transport), unique("Word")
    links = [
        owner.shorten(unique_url(), alias=f"a{word}z"),
        owner.shorten(unique_url(), title=f"About {word.upper()}, in Ünïcode"),
        owner.shorten(f"https://example.com/?q={word.lower()}"),
    ]
    owner.shorten(unique_url(), title="Something else")
    assert owner.list(query=word, limit=2) == links[::-1]
    assert owner.list(query="üNÏcode") == [links[1]]


@pytest.mark.parametrize("query", ["%", "_", "\\", "'", ".*"])
def test_query_has_no_wildcards(cluster, query):
    owner = cluster.new_owner()
    link = owner.shorten(unique_url(), alias=unique(), title=f"a{query}b")
    owner.shorten(unique_url(), alias=unique(), title="ab")
    assert owner.list(query=query) == [link]


def test_sender_of_a_campaign_can_page_through_who_clicked(cluster):
    owner = cluster.new_owner()
    items = [{"url": "example.com", "tags": ["c"], "external_id": f"to-{n}"} for n in range(30)]
    links = [result.link for result in owner.batch(items)]
    since = rfc3339(time.time() - 2)
    for link in links[::7] + [owner.shorten(unique_url())]:
        cluster.visit(link)

    def who_clicked(moment):
        return sorted(
            link.external_id for link in owner.list(tag="c", clicked_since=moment, limit=2)
        )

    eventually(lambda: who_clicked(since) == sorted(link.external_id for link in links[::7]))
    assert who_clicked(rfc3339(time.time() + 60)) == []


@pytest.mark.parametrize("cursor", ["nonsense", "' OR 1=1 --", pytest.param("A" * 5000, id="long")])
def test_cursor_that_we_did_not_make_is_refused(cluster, cursor):
    with refused("invalid_argument", field="cursor"):
        cluster.api().call("List", cursor=cursor)


def test_search_does_bounded_work_a_call_and_its_cursor_goes_on(cluster):
    owner = cluster.new_owner()
    needle = owner.shorten(unique_url(), title="a needle")
    for _ in range(7):
        owner.batch([unique_url() for _ in range(1000)])
    first = owner.call("List", query="a needle")
    assert first.links == [] and first.next_cursor
    assert owner.list(query="a needle") == [needle]
