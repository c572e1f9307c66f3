#!/usr/bin/env python3
"""Prints the SQL that spreads a migrated Segue database over shards, with MariaDB Spider.

The tables keep the definitions that `segue migrate` gave them, and their rows are copied to the
shards. Run the SQL on the front server, in Segue's database, while the writers are stopped. It is
safe to run again with the same shards.
"""

import argparse
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

# Every other table stays whole on the front server, where the change log and clicks need their
# transactions to be atomic.
SHARD_KEYS = {"links": "code", "link_claims": "digest", "link_terms": "digest"}
DEFAULT_PORT = 3306
UNEVEN_WARNING = (
    "warning: MariaDB's hash fills an even number of shards unevenly, about 2 to 1. "
    "Use an odd number; one server may hold several."
)


@dataclass(frozen=True)
class Shard:
    host: str
    port: int
    user: str
    password: str
    database: str


def parse_shard(url: str) -> Shard:
    """Raises a ValueError that quotes no part of the URL."""
    try:
        parts = urlsplit(url)
        port = parts.port or DEFAULT_PORT
    except ValueError:
        raise ValueError("has a bad host or port") from None
    database = unquote(parts.path.removeprefix("/"))
    if parts.scheme != "mysql" or not parts.hostname or not parts.username or not database:
        raise ValueError("must look like mysql://user:password@host:port/database")
    if parts.query:
        raise ValueError("has an option, and Spider's connections to its shards take none")
    password = unquote(parts.password or "")
    return Shard(parts.hostname, port, unquote(parts.username), password, database)


def read_shards(lines: Iterable[str]) -> list[Shard]:
    shards: dict[tuple[str, int, str], Shard] = {}
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("#"):
            continue
        try:
            shard = parse_shard(line)
        except ValueError as problem:
            raise ValueError(f"line {number} {problem}") from None
        if shards.setdefault((shard.host, shard.port, shard.database), shard) is not shard:
            raise ValueError(f"line {number} repeats a shard")
    if len(shards) < 2:
        raise ValueError("two or more shards are needed")
    return list(shards.values())


def quote(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def declare_server(name: str, shard: Shard) -> str:
    return (
        f"CREATE OR REPLACE SERVER {name} FOREIGN DATA WRAPPER mysql OPTIONS (\n"
        f"    HOST {quote(shard.host)}, PORT {shard.port}, DATABASE {quote(shard.database)},\n"
        f"    USER {quote(shard.user)}, PASSWORD {quote(shard.password)});"
    )


def spread_table(table: str, key: str, servers: list[str]) -> str:
    """By way of a copy: ALTER TABLE ... ENGINE = SPIDER silently discards a table's rows."""
    partitions = ",\n".join(
        f"        PARTITION shard{number} COMMENT = 'srv \"{server}\"'"
        for number, server in enumerate(servers)
    )
    return f"""\
IF (SELECT engine <> 'SPIDER' FROM information_schema.tables
    WHERE table_schema = DATABASE() AND table_name = '{table}') THEN
    CREATE OR REPLACE TABLE {table}_sharded LIKE {table};
    ALTER TABLE {table}_sharded ENGINE = SPIDER COMMENT = 'table "{table}"'
    PARTITION BY KEY ({key}) (
{partitions});
    IF EXISTS (SELECT 1 FROM {table}_sharded) THEN
        SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'a shard already has rows in {table}';
    END IF;
    INSERT INTO {table}_sharded SELECT * FROM {table};
    RENAME TABLE {table} TO {table}_unsharded, {table}_sharded TO {table};
    IF NOT EXISTS (SELECT 1 FROM {table}_unsharded) THEN
        DROP TABLE {table}_unsharded;
    END IF;
END IF//"""


def refuse_other_count(count: int) -> str:
    """Rows would stay where the old count put them."""
    return (
        f"IF (SELECT COUNT(partition_name) NOT IN (0, {count}) FROM information_schema.partitions\n"
        "    WHERE table_schema = DATABASE() AND table_name = 'links') THEN\n"
        "    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'links has another number of shards';\n"
        "END IF//"
    )


def statements(shards: list[Shard], prefix: str) -> Iterator[str]:
    servers = [f"{prefix}{number}" for number in range(len(shards))]
    yield "SET sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION,NO_BACKSLASH_ESCAPES';"
    yield "DO (SELECT 1 FROM links LIMIT 0); -- Fails unless the database has been migrated."
    yield f"DELIMITER //\n{refuse_other_count(len(shards))}\nDELIMITER ;"
    yield from map(declare_server, servers, shards)
    yield "DELIMITER //"
    for table, key in SHARD_KEYS.items():
        yield spread_table(table, key, servers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "shards",
        type=argparse.FileType(encoding="utf-8"),
        help="a file (or -) with one mysql:// URL for each shard, in an order that never changes",
    )
    parser.add_argument(
        "--prefix",
        default="segue_shard",
        help="start of the shards' names, which all databases of the front server share",
    )
    arguments = parser.parse_args()
    if not (arguments.prefix.isascii() and arguments.prefix.isidentifier()):
        parser.error("--prefix may hold only letters, digits and _")
    try:
        shards = read_shards(arguments.shards)
    except ValueError as problem:
        sys.exit(f"{arguments.shards.name}: {problem}")
    if len(shards) % 2 == 0:
        print(UNEVEN_WARNING, file=sys.stderr)
    print("\n\n".join(statements(shards, arguments.prefix)))


if __name__ == "__main__":
    main()
