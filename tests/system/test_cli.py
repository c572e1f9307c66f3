"""The `segue` command's frame, and its clients of the API."""

import json
import re
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from harness import Record, eventually, free_port, refused, run, unique, unique_url


@pytest.fixture
def owner(cluster):
    return cluster.new_owner()


@pytest.fixture
def segue(cluster, owner):
    """Runs a command as `owner`, and returns what it printed."""

    def call(*arguments):
        return cluster.segue(*arguments, env={"SEGUE_API_KEY": owner.key}, check=True).stdout

    return call


def parsed(text):
    return Record.of(json.loads(text))


def test_every_command_describes_itself():
    commands = re.findall(r"^  (\w+(?: \w+)?)  ", run("segue", "--help", check=True).stdout, re.M)
    assert {"up", "migrate", "import", "keys create", "hosts list"} <= set(commands)
    for command in commands:
        text = run("segue", *command.split(), "--help", check=True).stdout
        assert text.startswith(f"Usage: segue {command} ")
    assert run("segue", "help", "import").stdout == run("segue", "import", "--help").stdout
    assert re.fullmatch(r"segue \d+\.\d+\.\d+\n", run("segue", "--version", check=True).stdout)


@pytest.mark.parametrize(
    "arguments, named",
    [
        ([], "Usage"),
        (["shrink"], "shrink"),
        (["keys"], "keys create"),
        (["shorten"], "URL"),
        (["shorten", "a.example", "b.example"], "b.example"),
        (["shorten", "a.example", "--colour"], "--colour"),
        (["shorten", "a.example", "--title"], "--title"),
        (["shorten", "a.example", "--title", "\udcff"], "UTF-8"),
        (["shorten", "a.example", "--ttl", "soon"], "--ttl"),
        (["shorten", "a.example", "--expires-at", "03/04/2040"], "ambiguous"),
        (["shorten", "a.example", "--redirect", "303"], "--redirect"),
        (["shorten", "a.example", "--disabled"], "mean --disable?"),
        (["import", "-o", "out.csv", "in.csv"], "mean --output?"),
        (["qr", "x", "--format=png", "--json"], "--output"),
        (["edit", "x"], "what to change"),
        (["edit", "x", "--enable", "--disable"], "not both"),
        (["get", "x", "--api-key="], "api-key"),
        (["get", "x", "--api-url=ftp://127.0.0.1"], "api-url"),
        (["list", "--limit", "0"], "--limit"),
        (["qr", "x", "--format", "gif"], "--format"),
        (["import", "x", "--date-order", "any"], "--date-order"),
        (["migrate"], "mysql-url"),
        (["migrate", "--mysql-url=mysql://u@127.0.0.1:1/d", "--skip-segments=1"], "--restored"),
    ],
)
def test_wrong_usage_exits_with_2_and_is_named(cluster, arguments, named):
    result = cluster.segue(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert named in result.stderr


def test_shorten_prints_a_link_that_works_and_repeats(cluster, segue):
    url = unique_url()
    short = segue("shorten", url).strip()
    assert segue("shorten", url).strip() == short != segue("shorten", url, "--force-new").strip()
    assert cluster.visit(short.rsplit("/", 1)[1]).location == url
    assert segue("resolve", short) == f"{url}\n"
    assert url in segue("get", short) and url in segue("get", short.removeprefix("http://"))


def test_options_may_come_before_the_command(segue):
    assert parsed(segue("--json", "--tag", "none", "list", "--all")).links == []


def test_shorten_says_when_the_link_is_not_as_asked_and_get_shows_its_state(cluster):
    code, host = unique(), f"{unique()}.example"
    shorten = ["shorten", host, "--alias", code]
    assert cluster.segue(*shorten, check=True).stderr == ""
    assert re.search(r"State +active", cluster.segue("get", code).stdout)
    cluster.segue("edit", code, "--expires-at=2001-01-01", check=True)
    notes = cluster.segue(*shorten, "--ttl=1d", check=True).stderr
    assert "already exists" in notes and "expired" in notes
    assert re.search(r"State +expired", cluster.segue("get", code).stdout)
    cluster.segue("edit", code, "--expires-at=", check=True)
    cluster.segue("hosts", "block", host, check=True)
    eventually(lambda: re.search(r"State .*blocked", cluster.segue("get", code).stdout))


def test_every_option_of_shorten_reaches_the_link(owner, segue):
    alias = "-" + unique()
    options = "--external-id=7 --tag a --tag b --redirect 308 --forward-query --disable".split()
    times = ["--starts-at", "2040-01-01T08:00+08:00", "--expires-at", "2 Jan 2041"]
    text = segue(
        "shorten", unique_url(), "--alias", alias, "--title=--x", *options, *times, "--json"
    )
    link = parsed(text)
    assert link == owner.get(alias) == parsed(segue("get", alias, "--json"))
    assert (link.external_id, link.title, link.tags, link.redirect) == (
        "7",
        "--x",
        ["a", "b"],
        "308",
    )
    assert (link.starts_at, link.expires_at) == ("2040-01-01T00:00:00Z", "2041-01-02T00:00:00Z")
    assert link.forward_query and link.disabled


def test_edit_changes_only_what_is_named(owner, segue):
    link = owner.shorten(unique_url(), title="kept", tags=["old"], disabled=True)
    edited = parsed(segue("edit", link.code, "--enable", "--ttl=1h", "--tag=new", "--json"))
    assert (edited.title, edited.tags, edited.disabled) == ("kept", ["new"], False)
    assert edited.expires_at
    segue("edit", link.code, "--url=example.org/new", "--expires-at=", "--tag=")
    edited = owner.get(link)
    assert (edited.url, edited.expires_at, edited.tags) == ("https://example.org/new", None, [])


def test_delete_takes_a_short_link_whose_code_needs_escaping(cluster):
    link = cluster.shorten(unique_url(), alias=f"{unique()}/café")
    assert link.url in cluster.segue("get", link.code).stdout
    cluster.segue("delete", link.short_url, check=True)
    with refused("not_found"):
        cluster.api().get(link)


def test_list_filters_and_pages(owner, segue):
    links = [owner.shorten(unique_url(), tags=[tag]) for tag in ("a & b", "c", "a & b")][::-1]
    assert parsed(segue("list", "--json")) == {"links": links, "next_cursor": ""}
    assert parsed(segue("list", "--tag", "a & b", "--json")).links == links[::2]
    assert parsed(segue("list", "--tag", "none", "--json")).links == []
    first = parsed(segue("list", "--limit=2", "--json"))
    rest = parsed(segue("list", "--cursor", first.next_cursor, "--json"))
    assert (first.links, rest.links) == (links[:2], links[2:])
    assert [line.split()[0] for line in segue("list").splitlines()[1:]] == [x.code for x in links]


def test_users_text_cannot_act_on_the_terminal(owner, segue):
    link = owner.shorten(unique_url(), title="a\x1b[2J\u202eb")
    for text in (segue("get", link.code), segue("list")):
        assert "a\\u001b[2J\\u202eb" in text


def test_stats_show_a_click(cluster, owner, segue):
    link = owner.shorten(unique_url())
    cluster.visit(link, headers={"Referer": "https://news.example/story"})
    eventually(lambda: owner.stats(link).clicks == 1)
    assert parsed(segue("stats", link.code, "--json")) == owner.stats(link)
    assert re.search(r"1  click\n.*1  news\.example", segue("stats", link.code), re.S)
    assert parsed(segue("stats", link.code, "--to=25.12.2001", "--json")).days == []


def test_qr_codes_hold_the_short_link(owner, segue, tmp_path):
    link = owner.shorten(unique_url())
    segue("qr", link.code, "--output", tmp_path / "code.png")
    scan = ["zbarimg", "--quiet", "--raw", "--nodbus", tmp_path / "code.png"]
    assert subprocess.check_output(scan, text=True).strip() == link.short_url
    assert "<svg" in segue("qr", link.code, "--format=svg")
    assert "█" in segue("qr", link.code)
    drawn = {"short_url": link.short_url, "image": segue("qr", link.code, "--format=svg")}
    assert parsed(segue("qr", link.code, "--format=svg", "--json")) == drawn
    path = tmp_path / "code.svg"
    assert parsed(segue("qr", link.code, "--output", path, "--json")).file == str(path)
    assert path.read_text() == drawn["image"]


def test_a_key_is_made_listed_and_revoked(cluster):
    name = unique()
    secret = cluster.segue("keys", "create", name, "--scope=read", "--rate-limit=500", check=True)
    client = cluster.api(key=secret.stdout.strip())
    assert client.call("GetCaller").scopes == ["read"]
    keys = parsed(cluster.segue("keys", "list", "--json").stdout)["keys"]
    (key,) = [key for key in keys if key.owner == name]
    assert re.search(rf"{key.id} +{name} .* 500/s", cluster.segue("keys", "list").stdout)
    cluster.segue("keys", "revoke", key.id, check=True)
    eventually(lambda: cluster.segue("list", "--api-key", client.key).returncode == 1)


def test_a_host_is_blocked_listed_and_unblocked(cluster):
    host = f"{unique()}.example"
    cluster.segue("hosts", "block", host, check=True)
    assert host in cluster.segue("hosts", "list").stdout.split()
    cluster.segue("hosts", "unblock", host, check=True)
    assert host not in parsed(cluster.segue("hosts", "list", "--json").stdout).hosts


def test_a_refusal_exits_with_1_and_is_json_on_request(cluster):
    result = cluster.segue("shorten", "javascript:alert(1)", "--json")
    error = parsed(result.stdout).error
    assert (result.returncode, error.code, error.field) == (1, "invalid_argument", "url")
    assert error.message in result.stderr


def test_a_wrong_address_or_key_names_its_setting(cluster):
    nobody = f"http://127.0.0.1:{free_port()}"
    for setting, value in (
        ("api-url", nobody),
        ("api-url", cluster.redirect.url),
        ("api-key", "x"),
    ):
        for command in (["list"], ["get", "x"]):
            result = cluster.segue(*command, f"--{setting}={value}")
            assert result.returncode == 1 and setting in result.stderr


def test_a_missing_file_is_named_before_the_cause(cluster):
    assert "cannot read nope.csv: No such file" in cluster.segue("import", "nope.csv").stderr


def test_a_proxy_for_the_internet_is_not_used_on_loopback(cluster):
    proxy = {"http_proxy": f"http://127.0.0.1:{free_port()}", "no_proxy": "", "NO_PROXY": ""}
    assert cluster.segue("resolve", cluster.shorten(unique_url()).code, env=proxy).returncode == 0


class Resolver(BaseHTTPRequestHandler):
    def do_GET(self):
        body = json.dumps({"url": self.path}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def test_https_needs_a_trusted_certificate(tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -nodes -newkey ed25519 -subj /CN=x -addext".split()
    names = "subjectAltName=IP:127.0.0.1"
    subprocess.run([*request, names, "-out", certificate, "-keyout", key], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with HTTPServer(("127.0.0.1", 0), Resolver) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}/behind/"
        arguments = ["resolve", "x", "--api-key=k", "--api-url", url]
        untrusted = run("segue", *arguments)
        trusted = run("segue", *arguments, env={"CURL_CA_BUNDLE": str(certificate)})
        server.shutdown()
    assert untrusted.returncode == 1 and "certificate" in untrusted.stderr
    assert trusted.stdout == "/behind/api/v1/resolve?link=x\n"
