"""The programs under examples/ work as their comments say."""

import subprocess
import sys

import pytest

from harness import BUILD_DIR, ROOT, unique_url


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    protoc = ["protoc", "-Iproto", f"--python_out={folder}", "proto/segue/v1/link.proto"]
    subprocess.run(protoc, cwd=ROOT, check=True)
    return folder


@pytest.mark.parametrize(
    "listener, command",
    [
        ("grpc", [sys.executable, ROOT / "examples/shorten_grpc.py"]),
        ("rpc", [BUILD_DIR / "examples/shorten-tcp"]),
    ],
)
def test_an_example_shortens_a_url_or_says_why_not(cluster, generated, listener, command):
    def shorten(url):
        env = {**cluster.client_env, "PYTHONPATH": generated}
        arguments = [*command, "127.0.0.1", str(cluster.writer.ports[listener]), url]
        return subprocess.run(arguments, env=env, capture_output=True, text=True, timeout=60)

    url = unique_url()
    assert shorten(url).stdout == cluster.shorten(url).short_url + "\n"
    refusal = shorten("javascript:1")
    assert refusal.returncode == 1 and "scheme" in refusal.stderr
