"""A Spider front server and its shards, set up with the files that deploy/spider ships."""

import configparser
import itertools
import subprocess
import sys

from harness import ROOT, Database, run

from .group import Group
from .mysql_setups import Server
from .software import spider_plugin_dir

SHIPPED = ROOT / "deploy/spider"


def shipped_options(name):
    parser = configparser.ConfigParser()
    parser.read_string((SHIPPED / name).read_text())
    return dict(parser["mariadbd"])


def layout(shard_urls, *options):
    return subprocess.run(
        [sys.executable, SHIPPED / "layout.py", "-", *options],
        input="\n".join(shard_urls),
        capture_output=True,
        text=True,
    )


class ShardedDatabase(Database):
    """`shards` are the databases behind it, which the servers take in turn."""

    def __init__(self, spider, name):
        super().__init__(spider.front, name)
        self.shards, self._urls = [], []
        places = itertools.cycle(zip(spider.servers, spider.server_ports))
        for number, (server, port) in zip(range(spider.shard_count), places):
            self.shards.append(Database(server, f"{name}_{number}"))
            self._urls.append(server.url(f"{name}_{number}", port))

    def spread(self, shard_count=None):
        """The steps of docs/engines.md. Returns the result of the last."""
        for shard in self.shards:
            shard.server.sql(f"CREATE DATABASE IF NOT EXISTS {shard.name}")
        for database in (*self.shards, self):
            run("segue", "migrate", f"--mysql-url={database.url}", check=True)
        sql = layout(self._urls[:shard_count], f"--prefix={self.name}_")
        assert sql.returncode == 0, sql.stderr
        client = ["mariadb", "--no-defaults", "-h127.0.0.1", f"-P{self.server.port}", "-uroot"]
        return subprocess.run(
            [*client, self.name], input=sql.stdout, capture_output=True, text=True
        )

    def drop(self):
        for database in (self, *self.shards):
            Database.drop(database)


class Spider(Group):
    def __init__(self, directory, server_count):
        super().__init__()
        front_options = {"plugin_dir": spider_plugin_dir(), **shipped_options("front.cnf")}
        self.front = self.add(Server(directory, "front", **front_options))
        self.servers = [
            self.add(Server(directory, f"shard{n}", **shipped_options("shard.cnf")))
            for n in range(server_count)
        ]
        self.shard_count = server_count
        # Where the front server looks for them.
        self.server_ports = [server.port for server in self.servers]
        self.port, self.url = self.front.port, self.front.url
        self.connect, self.sql = self.front.connect, self.front.sql

    def create_database(self):
        database = ShardedDatabase(self, self.front.create_database().name)
        result = database.spread()
        assert result.returncode == 0, result.stderr
        return database


def three_shards(directory):
    return Spider(directory, 3).start()
