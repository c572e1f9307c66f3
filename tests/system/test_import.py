"""What `segue import` and `segue export` promise about the links themselves."""

import contextlib
import csv
import io
import json
import pty
import subprocess

import pytest

from harness import Proxy, Record, program, refused, unique, unique_url
from harness.build import environment

BITLY = "Link,Custom Link,Date Created,Title,Destination URL,,Engagements,Status\n"


def load(cluster, text, *arguments, key=None):
    """Imports `text`, and returns the counts with `status` and `errors`."""
    env = {"SEGUE_API_KEY": key} if key else None
    result = cluster.segue("import", "-", "--json", *arguments, input=text, env=env)
    assert result.stdout, result.stderr
    return Record(json.loads(result.stdout), status=result.returncode, errors=result.stderr)


def rows_of(text, **dialect):
    return list(csv.DictReader(io.StringIO(text, newline=""), **dialect))


def test_a_bad_row_is_reported_and_a_second_run_adds_nothing(cluster):
    owner = cluster.new_owner()
    text = f"{unique_url()}\nnot a url\n{unique_url()}\n"
    for created in (2, 0):
        result = load(cluster, text, key=owner.key)
        assert (result.status, result.created, result.failed) == (1, created, 1)
        assert result.errors.startswith("line 2: ")
    assert len(owner.list()) == 2


def test_each_bad_cell_is_named_with_its_line(cluster):
    url = unique_url()
    text = f'url,title,expires,clicks\n{url},"two\nlines",soon,1\n{url},,,many\n,x\n{url},a,,1,2\n'
    lines = load(cluster, text).errors.splitlines()[1:]
    assert lines[0] == 'line 2: expires: "soon" is not a date'
    assert lines[1] == 'line 4: clicks: "many" is not a whole number'
    assert lines[2] == "line 5: the row has no URL"
    assert lines[3].startswith("line 6: the row has more cells than the header")


def test_an_unreadable_creation_date_costs_no_link(cluster):
    result = load(cluster, f"url,created\n{unique_url()},1. Juli 2020\n")
    assert (result.status, result.created) == (0, 1)
    assert 'line 2: warning: created: "1. Juli 2020" is not a date' in result.errors


def test_rows_without_a_code_are_not_made_or_counted_twice(cluster):
    tag, url = unique(), unique_url()
    text = f"url,title,tags,clicks\n{url},one,{tag},5\n{url},two,{tag},6\n"
    assert load(cluster, text).created == 2
    assert load(cluster, text.replace(",5", ",50")).existing == 2
    assert sorted(link.clicks for link in cluster.api().list(tag=tag)) == [5, 6]


def test_two_codes_may_share_a_target(cluster):
    url, codes = unique_url(), [unique(), unique()]
    load(cluster, f"url,code\n{url},{codes[0]}\n{url},{codes[1]}\n")
    assert [cluster.visit(code).location for code in codes] == [url, url]


def test_a_code_that_points_elsewhere_is_reported_and_kept(cluster):
    link = cluster.shorten(unique_url(), alias=unique())
    result = load(cluster, f"url,code\n{unique_url()},{link.code}\n")
    assert (result.status, result.failed) == (1, 1) and "line 2" in result.errors
    assert cluster.api().get(link) == link


def test_the_first_of_two_rows_with_one_code_wins_across_batches(cluster):
    prefix = unique()
    rows = [f"https://example.com/{i},{prefix}{i % 1200}\n" for i in range(1300)]
    rows.insert(1, f"https://example.com/other,{prefix}0\n")
    result = load(cluster, "url,code\n" + "".join(rows))
    assert (result.created, result.failed) == (1200, 101)
    assert cluster.api().resolve(f"{prefix}0") == "https://example.com/0"
    assert cluster.api().resolve(f"{prefix}99") == "https://example.com/99"


def test_bitlys_two_codes_count_clicks_once_and_its_deleted_code_is_gone(cluster):
    code, url = unique(), unique_url()
    text = (
        f"{BITLY}b.example/{code}a,b.example/{code}b,3/14/2026,,{url},,40,Active\n"
        f"b.example/{code}c,,3/14/2026,,{url},,2,Deleted\nb.example/{code}d,,,,,,,Deleted\n"
    )
    first, second = load(cluster, text), load(cluster, text)
    assert (first.status, first.created, first.deleted) == (0, 2, 2)
    assert (second.status, second.created, second.deleted, second.existing) == (0, 0, 0, 4)
    outcomes = [cluster.visit(code + end, method="HEAD").outcome for end in "abcd"]
    assert outcomes == [url, url, 410, 410]
    assert sum(link.clicks for link in cluster.api().list(url=url)) == 40


def test_a_deleted_row_never_deletes_a_link_in_use(cluster):
    link = cluster.shorten(unique_url(), alias=unique(), disabled=True)
    for url in (link.url, unique_url()):
        result = load(cluster, f"{BITLY}b.example/{link.code},,,,{url},,,Deleted\n")
        assert (result.status, result.failed) == (1, 1) and "in use here" in result.errors
    assert cluster.api().get(link) == link


def test_a_deletion_that_was_interrupted_is_finished(cluster):
    code = unique()
    text = f"url,code,status\n{unique_url()},{code},Deleted\n"
    with Proxy(cluster.writer.ports["http"]) as proxy:
        proxy.on_request = lambda data: data.startswith(b"DELETE") and proxy.disconnect()
        stopped = load(cluster, text, f"--api-url=http://127.0.0.1:{proxy.port}", "--wait=0")
    assert (stopped.status, load(cluster, text).status) == (1, 0)
    with refused("not_found", "deleted"):
        cluster.api().resolve(code)


@pytest.mark.parametrize("first, second", [("Deleted", "Active"), ("Active", "Deleted")])
def test_of_a_deleted_and_an_active_row_the_first_wins(cluster, first, second):
    code, url = unique(), unique_url()
    result = load(cluster, f"url,code,status\n{url},{code},{first}\n{url},{code},{second}\n")
    assert result.failed == 1 and "line 3" in result.errors
    assert cluster.visit(code).outcome == (410 if first == "Deleted" else url)


def test_a_code_deleted_here_comes_back_only_on_request(cluster):
    owner = cluster.new_owner()
    link = owner.shorten(unique_url(), alias=unique())
    owner.delete(link)
    text = f"url,code\n{link.url},{link.code}\n"
    for key in (owner.key, None):
        for result in (load(cluster, text, "--dry-run", key=key), load(cluster, text, key=key)):
            assert (result.status, result.failed) == (1, 1) and "was deleted here" in result.errors
    assert load(cluster, text, "--revive", "--dry-run").created == 1
    assert load(cluster, text, "--revive").created == 1
    assert cluster.api().resolve(link.code) == link.url


def test_a_sheets_own_columns_are_shown_and_can_be_ignored(cluster):
    code = unique()
    text = f"Website,Ref,Owner,Status,Phone\n{unique_url()},{code},Jane Doe,Inactive,1\n"
    result = cluster.segue("import", "-", "--dry-run", input=text, check=True)
    columns = "Website (as url), Ref (ignored), Owner, Status, Phone (ignored)"
    assert result.stderr == f"columns: {columns}\n" and "(1 disabled)" in result.stdout
    load(cluster, text, "--code-column=ref", "--ignore-column=owner", "--ignore-column=Status")
    link = cluster.api().get(code)
    assert (link.owner, link.disabled) == ("admin", False)
    for flag in ("--url-column", "--code-column", "--ignore-column"):
        result = cluster.segue("import", "-", flag, "nope", input=text)
        assert (result.returncode, result.stdout) == (1, "") and flag in result.stderr


def test_a_title_or_tags_over_the_limit_are_cut_with_a_warning(cluster):
    code, tags = unique(), "|".join(f"{i:02}" + "é" * 70 for i in range(20))
    result = load(cluster, f"url,code,title,tags\n{unique_url()},{code},{'é' * 600},{tags}\n")
    assert result.status == 0 and "line 2: warning: the title was cut" in result.errors
    link = cluster.api().get(code)
    assert (link.title, len(link.tags), len(link.tags[0])) == ("é" * 512, 16, 64)


def test_codes_with_dots_slashes_and_accents_keep_working(cluster):
    url, prefix = unique_url(), unique()
    codes = [prefix + end for end in ("v1.2", "docs/api", "café")]
    assert load(cluster, "url,code\n" + "".join(f"{url},{code}\n" for code in codes)).created == 3
    assert {cluster.visit(code).location for code in codes} == {url}


def test_a_key_without_admin_keeps_the_links_and_is_told_what_it_loses(cluster):
    owner, code = cluster.new_owner(), unique()
    text = f"url,code,owner,created,clicks\n{unique_url()},{code},x,2020-01-01,9\n"
    result = load(cluster, text, key=owner.key)
    assert result.status == 0 and "admin key" in result.errors
    assert (owner.get(code).clicks, owner.get(code).owner) == (0, owner.owner)
    result = cluster.segue("import", "-", "--api-key", cluster.new_owner("read").key, input=text)
    assert result.returncode == 1 and "write scope" in result.stderr


def test_a_dry_run_foretells_the_outcome_and_changes_nothing(cluster, tmp_path):
    owner, code, url = cluster.new_owner(), unique(), unique_url()
    mine, theirs = owner.shorten(url), cluster.shorten(url)
    rows = [
        f"{url},{code},",
        f"{url},{code},",
        f"{unique_url()},{code},",
        f"{url},,",
        f"{unique_url()},,",
        f"{unique_url()},{mine.code},",
        f"{url},{theirs.code},",
        f"{url},a b,",
        "ftp://example.com/,,",
        f"{url},{code}x,Deleted",
    ]
    text = "\n".join(["url,code,status", *rows])
    foretold = load(cluster, text, "--dry-run", "--output", tmp_path / "out", key=owner.key)
    assert owner.list() == [mine] and not (tmp_path / "out").exists()
    with refused("not_found", "unknown_code"):
        owner.resolve(f"{code}x")
    happened = load(cluster, text, key=owner.key)
    assert foretold.errors == happened.errors
    for result in (foretold, happened):
        counts = (result.status, result.created, result.existing, result.deleted, result.failed)
        assert counts == (1, 2, 2, 1, 5)


def test_output_gives_each_row_its_short_link_and_runs_no_formula(cluster, tmp_path):
    url, path = unique_url(), tmp_path / "out.csv"
    load(cluster, f"Name;Link\n=1+1;{url}\nNobody;not a url\n", "--output", path)
    good, bad = rows_of(path.read_text(), delimiter=";")
    short_url = cluster.shorten(url).short_url
    assert good == {"Name": "'=1+1", "Link": url, "short_url": short_url, "error": ""}
    assert (bad["Name"], bad["short_url"]) == ("Nobody", "") and bad["error"]

    before = path.read_text()
    assert cluster.segue("import", path, "--output", path).returncode == 1
    assert path.read_text() == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_output_keeps_signed_numbers_and_opens_as_the_input_did(cluster, encoding):
    url = unique_url()
    content = f"é\tb\tc\turl\n+15550100\t-5\t-5+A1\t{url}\n".encode(encoding)
    result = cluster.segue("import", "-", "--output=-", input=content, text=False, check=True)
    mark = "" if encoding == "utf-8" else "\ufeff"
    assert result.stdout.decode().splitlines() == [
        f"{mark}é\tb\tc\turl\tshort_url\terror",
        f"+15550100\t-5\t'-5+A1\t{url}\t{cluster.shorten(url).short_url}\t",
    ]
    assert (b"--encoding" in result.stderr) == (encoding == "cp1252")


def test_a_rate_limit_only_slows_an_import(cluster):
    owner = cluster.new_owner(rate_limit=900)
    text = "".join(f"https://example.com/{i}\n" for i in range(1500))
    result = load(cluster, text, key=owner.key)
    assert (result.status, result.created) == (0, 1500)


def test_a_lost_answer_doubles_no_link_and_no_click(cluster):
    tag = unique()
    text = "url,tags,clicks\n" + "".join(f"{unique_url()},{tag},1\n" for _ in range(50))
    batches = []

    def lose_the_first_answer(data):
        if b"links:batch" in data:
            batches.append(data)
            if len(batches) == 1:
                cluster.writer.request("POST", "/api/v1/links:batch", *head_and_body(data))
                proxy.disconnect()

    def head_and_body(data):
        return {"Authorization": f"Bearer {cluster.api().key}"}, data.split(b"\r\n\r\n", 1)[1]

    with Proxy(cluster.writer.ports["http"]) as proxy:
        proxy.on_request = lose_the_first_answer
        result = load(cluster, text, f"--api-url=http://127.0.0.1:{proxy.port}")
    assert (result.status, len(batches)) == (0, 2)
    assert [link.clicks for link in cluster.api().list(tag=tag)] == [1] * 50


def test_an_import_that_loses_the_writer_stops_and_later_resumes(cluster):
    text = f"{unique_url()}\n"
    with Proxy(cluster.writer.ports["http"]) as proxy:
        proxy.on_request = lambda data: b"links:batch" in data and proxy.disconnect()
        result = load(cluster, text, f"--api-url=http://127.0.0.1:{proxy.port}", "--wait=200ms")
    assert result.status == 1 and "resumes if run again" in result.errors
    assert load(cluster, text).created == 1


def test_an_import_waits_out_an_outage_of_mysql(make_cluster):
    cluster = make_cluster(start=False, redirects=0)
    proxy = cluster.proxy_mysql(cluster.writer)
    cluster.start()
    with Proxy(cluster.writer.ports["http"]) as front, contextlib.ExitStack() as outage:
        attempts = []

        def on_request(data):
            if b"links:batch" in data:
                attempts.append(data)
                outage.enter_context(proxy.cut_off()) if len(attempts) == 1 else outage.close()

        front.on_request = on_request
        result = load(cluster, unique_url(), f"--api-url=http://127.0.0.1:{front.port}")
    assert (result.status, result.created) == (0, 1) and len(attempts) > 1


@pytest.mark.parametrize("command", [["import", "-"], ["export", "--tag=none"]])
def test_progress_shows_on_a_terminal_only(cluster, command):
    text = unique_url()
    assert cluster.segue(*command, input=text, check=True).stderr == ""
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as stderr:
        options = dict(env=environment(cluster.client_env), stdout=subprocess.DEVNULL, check=True)
        subprocess.run([program("segue"), *command], input=text.encode(), stderr=stderr, **options)
        assert b"ing [#" in shown.read(4096)


def test_export_takes_the_filters_of_list(cluster):
    tag = unique()
    link = cluster.shorten(unique_url(), tags=[tag])
    cluster.shorten(unique_url(), tags=[unique()])
    (row,) = rows_of(cluster.segue("export", "--tag", tag, "--short-urls", check=True).stdout)
    assert (row["code"], row["short_url"]) == (link.code, link.short_url)
    assert json.loads(cluster.segue("export", "--tag", tag, "--json").stdout)["links"] == [link]


AWKWARD_LINKS = [
    {},
    {"title": '=HYPERLINK("x")', "tags": ["@a", "b"], "external_id": "+4915", "alias": "-a"},
    {"title": "'=guarded already", "tags": ["a,b", "c|d"], "owner": "=team"},
    {"title": "'Tis", "tags": ["a|b"], "alias": "007", "external_id": " 1 "},
    {"title": " edges\u00a0 ", "tags": ['["x"]'], "alias": "docs/café.v1"},
    {"title": 'two\nlines\r\n"quoted"\r', "disabled": True, "forward_query": True},
    {"title": "n/a", "alias": "total", "tags": ["-"], "redirect": "page", "clicks": 2**40},
    {"starts_at": "2040-01-01T00:00:00.000001Z", "expires_at": "2041-01-01T00:00:00Z"},
    {"expires_at": "2001-01-01T00:00:00Z", "created_at": "2000-01-01T00:00:00.5Z"},
]


def test_export_import_export_gives_the_same_bytes(make_cluster):
    source = make_cluster(redirects=0)
    copy = make_cluster(redirects=0, writer={"default_ttl": "30d"})
    requests = [{"url": unique_url() + "?a,b;c", **fields} for fields in AWKWARD_LINKS]
    for batch in (requests, [unique_url() for _ in range(1000)]):
        assert all("link" in result for result in source.api().batch(batch))

    exported = source.segue("export", text=False, check=True).stdout
    copy.segue("import", "-", input=exported, text=False, check=True)
    assert copy.segue("export", text=False, check=True).stdout == exported

    def kept(api):
        return [{**link, "short_url": "", "updated_at": ""} for link in api.list(limit=1000)]

    assert kept(copy.api()) == kept(source.api())
    cells = [cell for row in rows_of(exported.decode()) for cell in row.values()]
    assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]


def test_under_default_ttl_imported_links_never_expire_and_are_made_once(make_cluster):
    cluster = make_cluster(redirects=0, writer={"default_ttl": "30d"})
    text = f"url,code\n{unique_url()},\n{unique_url()},promo\n"
    assert (load(cluster, text).created, load(cluster, text).created) == (2, 0)
    assert [link.expires_at for link in cluster.api().list()] == [None, None]
