"""Redis as it is run in production. The functions at the end are for --redis-setup."""

import itertools
from urllib.parse import quote

import redis

from harness import Redis, eventually

from .certificates import Authority
from .group import Group, address_list
from .software import valkey_server

PASSWORD = "p@ss/w:rd%?,#"
ENCODED_PASSWORD = quote(PASSWORD, safe="")
SLOT_COUNT = 16384
# The least that docs/engines.md says Segue needs.
ACL_RULES = "~segue:* +get +set +strlen +eval +incrby +ping +select +role +asking +cluster|slots"


class SecuredRedis(Redis):
    """Services log in as the ACL user `segue`, to database 3."""

    def __init__(self, directory):
        super().__init__(directory, requirepass=PASSWORD)
        self.url = f"redis://segue:{ENCODED_PASSWORD}@127.0.0.1:{self.port}/3"
        self.settings = {"redis_url": self.url}

    def command(self):
        return [*super().command(), "--user", "segue", "on", f">{PASSWORD}", *ACL_RULES.split()]


class TlsRedis(Redis):
    """Services are given only the TLS port; the plain one is the tests' own way in."""

    def __init__(self, directory, certificate, name="redis", **options):
        super().__init__(directory, name, **options)
        self.tls_port = self.take_port()
        self.options.update(
            tls_port=self.tls_port,
            tls_cert_file=certificate.file,
            tls_key_file=certificate.key,
            tls_ca_cert_file=certificate.ca_file,
            tls_auth_clients="no",
        )
        self.url = f"rediss://localhost:{self.tls_port}"
        self.settings = {"redis_url": self.url, "redis_ca_file": certificate.ca_file}


class Sentinel(Redis):
    MASTER = "cache"

    def __init__(self, directory, name, primary):
        super().__init__(directory, name, requirepass=f"sentinel-{PASSWORD}")
        self.file = self.directory / f"{name}.conf"
        self.file.write_text(
            f"port {self.port}\nbind 127.0.0.1\ndir {self.directory}\n"
            f'requirepass "sentinel-{PASSWORD}"\n'
            f"sentinel monitor {self.MASTER} 127.0.0.1 {primary.port} 2\n"
            f'sentinel auth-pass {self.MASTER} "{PASSWORD}"\n'
            f"sentinel down-after-milliseconds {self.MASTER} 2000\n"
            f"sentinel failover-timeout {self.MASTER} 4000\n"
        )

    def command(self):
        return [self.executable, self.file, "--sentinel"]

    @property
    def view(self):
        return self.client.sentinel_master(self.MASTER)


class SentinelGroup(Group):
    """A primary, a replica and three sentinels, which have a password of their own."""

    def __init__(self, directory):
        super().__init__()
        options = {"requirepass": PASSWORD, "masterauth": PASSWORD, "repl_diskless_sync_delay": 0}
        self.servers = [self.add(Redis(directory, f"redis{n}", **options)) for n in range(2)]
        self.sentinels = [Sentinel(directory, f"sentinel{n}", self.servers[0]) for n in range(3)]
        self.url = (
            f"redis+sentinel://:{ENCODED_PASSWORD}@{address_list(self.sentinels)}"
            f"/{Sentinel.MASTER}?sentinel_password=sentinel-{ENCODED_PASSWORD}"
        )
        self.settings = {"redis_url": self.url}

    def start(self):
        super().start()
        primary, replica = self.servers
        replica.client.slaveof("127.0.0.1", primary.port)
        eventually(lambda: replica.client.info()["master_link_status"] == "up")
        for sentinel in self.sentinels:
            self.add(sentinel).start()
        eventually(lambda: all(each.view["num-other-sentinels"] == 2 for each in self.sentinels))
        return self

    @property
    def primary(self):
        port = next(each for each in self.sentinels if each.running).view["port"]
        return next(server for server in self.servers if server.port == port)

    def flush(self):
        self.primary.flush()


class ClusterNode(Redis):
    def __init__(self, directory, name):
        super().__init__(directory, name, requirepass=PASSWORD, masterauth=PASSWORD)
        self.bus_port = self.take_port()
        self.options.update(
            cluster_enabled="yes",
            cluster_port=self.bus_port,
            cluster_config_file=f"{name}-nodes.conf",
            cluster_node_timeout=3000,
            cluster_allow_replica_migration="no",
            repl_diskless_sync_delay=0,
        )

    def cluster(self, *arguments):
        return self.client.execute_command("CLUSTER", *arguments)

    @property
    def id(self):
        return self.cluster("MYID")

    @property
    def is_primary(self):
        return self.running and self.client.info("replication")["role"] == "master"


class RedisCluster(Group):
    """Three primaries with slots, a replica of the first, and an empty primary to reshard to.

    The URL names only the first, so the rest must be discovered.
    """

    def __init__(self, directory):
        super().__init__()
        nodes = [self.add(ClusterNode(directory, f"node{n}")) for n in range(5)]
        *self.primaries, self.replica, self.spare = nodes
        self.url = f"redis+cluster://:{ENCODED_PASSWORD}@{address_list(nodes[:1])}"
        self.settings = {"redis_url": self.url}

    def start(self):
        super().start()
        for number, node in enumerate(self.members):
            node.cluster("SET-CONFIG-EPOCH", number + 1)
        for number, node in enumerate(self.primaries):
            first, end = (SLOT_COUNT * n // len(self.primaries) for n in (number, number + 1))
            node.cluster("ADDSLOTSRANGE", first, end - 1)
        for node, other in itertools.combinations(self.members, 2):
            node.cluster("MEET", "127.0.0.1", other.port, other.bus_port)
        master = self.primaries[0].id
        eventually(lambda: self.replica.cluster("REPLICATE", master), ignoring=[redis.RedisError])
        eventually(lambda: self.replica.client.info()["master_link_status"] == "up")
        for node in self.members:
            eventually(lambda: b"cluster_state:ok" in node.cluster("INFO"))
            eventually(lambda: node.cluster("REPLICAS", master), ignoring=[redis.RedisError])
        return self

    def flush(self):
        for node in self.members:
            if node.is_primary:
                node.flush()


def with_acl(directory):
    return SecuredRedis(directory).start()


def with_tls(directory):
    return TlsRedis(directory, Authority(directory).issue()).start()


def valkey(directory):
    return Redis(directory, "valkey", valkey_server()).start()


def sentinel(directory):
    return SentinelGroup(directory).start()


def cluster(directory):
    return RedisCluster(directory).start()
