"""QR codes from the API, read back by a scanner."""

from urllib.parse import quote

import pytest

from harness import refused, unique, unique_url
from harness.qr import scan


def fetch(cluster, code, extension, key=None):
    headers = {"Authorization": f"Bearer {key or cluster.api().key}"}
    path = f"/api/v1/links/{quote(code, safe='')}/qr.{extension}"
    return cluster.writer.request("GET", path, headers)


@pytest.mark.parametrize(
    "extension, content_type", [("png", "image/png"), ("svg", "image/svg+xml")]
)
@pytest.mark.parametrize("alias", ["a", "b" * 51, "菜单/v1.2"], ids=["short", "long", "imported"])
def test_qr_code_scans_as_the_short_link(cluster, extension, content_type, alias):
    link = cluster.shorten(unique_url(), alias=unique(alias))
    response = fetch(cluster, link.code, extension)
    assert (response.status, response.headers["Content-Type"]) == (200, content_type)
    assert scan(response.body) == link.short_url


def test_qr_code_needs_a_link_that_the_caller_can_see(cluster):
    link = cluster.shorten(unique_url())
    assert fetch(cluster, link.code, "png", cluster.new_owner().key).status == 404
    assert fetch(cluster, link.code, "png", "no-such-key-at-all").status == 401
    cluster.delete(link)
    assert fetch(cluster, link.code, "png").status == 404


def test_qr_code_over_rpc_is_png_by_default_and_refuses_other_formats(cluster):
    api = cluster.api("rpc")
    link = api.shorten(unique_url())
    assert api.call("GetQrCode", code=link.code).content_type == "image/png"
    with refused("invalid_argument", field="format"):
        api.call("GetQrCode", code=link.code, format="gif")


def test_drawing_for_the_terminal_scans_too(cluster):
    link = cluster.shorten(unique_url())
    lines = cluster.segue("qr", link.code, "--format", "text").stdout.splitlines()
    rows = [[c in dark for c in line] for line in lines for dark in (" ▄", " ▀")]
    scale = range(4)
    pixels = " ".join(str(int(m)) for row in rows for _ in scale for m in row for _ in scale)
    size = f"{len(rows[0]) * len(scale)} {len(rows) * len(scale)}"
    assert scan(f"P1 {size} {pixels}\n".encode()) == link.short_url
