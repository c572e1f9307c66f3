"""The Compose file is valid, and its commands and variables make a working Segue."""

import json

from .containers import Containers
from .tools import DEPLOY, attempt, conda_programs, output

SECRETS = {
    "SEGUE_ADMIN_KEY": "an-admin-key-for-compose",
    "SEGUE_IDGEN_TOKEN": "a-token-for-compose",
    "SEGUE_MARIADB_PASSWORD": "a-password",
}
LISTENERS = {
    "mariadb": [3306],
    "redis": [6379],
    "idgen": [7070, 9082],
    "writer": [8081, 7071, 7081, 9081],
    "redirect": [8080, 9080],
}


def compose_config():
    compose = conda_programs("compose", "docker-compose") / "docker-compose"
    return [compose, "--env-file=/dev/null", "--file", DEPLOY / "compose.yaml", "config"]


def test_it_has_no_default_secret():
    refusal = attempt(*compose_config())
    assert refusal.returncode != 0 and "see the top of compose.yaml" in refusal.stderr


def test_its_commands_shorten_and_redirect(tmp_path):
    services = json.loads(output(*compose_config(), "--format=json", env=SECRETS))["services"]
    endpoints = [(host, port) for host, ports in LISTENERS.items() for port in ports]
    for host, service in services.items():
        for port in service.get("ports", ()):
            assert port["host_ip"] == "127.0.0.1" and (host, port["target"]) in endpoints

    def described(host):
        return host, services[host]["command"], services[host]["environment"]

    with Containers(tmp_path, endpoints) as containers:
        containers.start_mariadb(*described("mariadb"))
        containers.start_redis("redis", services["redis"]["command"])
        assert containers.start(*described("migrate")).wait() == 0
        for host in ("idgen", "writer", "redirect"):
            containers.start(*described(host))
        key = SECRETS["SEGUE_ADMIN_KEY"]
        containers.check_round_trip(("writer", 8081), ("redirect", 8080), key)
