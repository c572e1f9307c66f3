-- Links, their indexes, the change log, keys and blocked hosts.
--
-- Times are microseconds since the Unix epoch, with 0 for none, so that no time zone can touch
-- them. Text is binary, so that no collation can make two codes equal.
--
-- A statement may run again after a crash, so each must be safe to repeat.

-- Each row owns the IDs from id*1000-999 to id*1000. batch tells an idgen which rows its own
-- INSERT made, however IDs step or interleave.
CREATE TABLE IF NOT EXISTS url_sender_num (
    id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT,
    batch BINARY(16) NOT NULL DEFAULT '',
    created_at BIGINT NOT NULL,
    PRIMARY KEY (id)
) ENGINE=InnoDB;

-- 'code' is the 32-byte key of the permutation that scrambles IDs.
CREATE TABLE IF NOT EXISTS secrets (
    name VARBINARY(32) NOT NULL,
    value VARBINARY(64) NOT NULL,
    PRIMARY KEY (name)
) ENGINE=InnoDB;

-- Shard key: code. Rows are clustered by age, so that inserts append and a list is a range; only
-- the narrow index on code is written at random. A deleted link stays as a tombstone with
-- created_at 0, which is outside every list.
CREATE TABLE IF NOT EXISTS links (
    created_at BIGINT NOT NULL,
    code VARBINARY(512) NOT NULL,
    url VARBINARY(8192) NOT NULL,
    owner VARBINARY(64) NOT NULL,
    nonce BIGINT UNSIGNED NOT NULL,
    updated_at BIGINT NOT NULL,
    plain TINYINT NOT NULL,
    expires_at BIGINT NOT NULL,
    starts_at BIGINT NOT NULL DEFAULT 0,
    version BIGINT UNSIGNED NOT NULL DEFAULT 1,
    redirect TINYINT NOT NULL DEFAULT 0,
    forward_query TINYINT NOT NULL DEFAULT 0,
    disabled TINYINT NOT NULL DEFAULT 0,
    deleted TINYINT NOT NULL DEFAULT 0,
    imported_clicks BIGINT UNSIGNED NOT NULL DEFAULT 0,
    external_id VARBINARY(128) NOT NULL DEFAULT '',
    title VARBINARY(2048) NOT NULL DEFAULT '',
    tags VARBINARY(4112) NOT NULL DEFAULT '',
    PRIMARY KEY (created_at, code),
    UNIQUE KEY by_code (code),
    KEY by_owner (owner, created_at, code),
    KEY by_expiry (expires_at)
) ENGINE=InnoDB;

-- Shard key: digest. A name that one link of an owner holds at a time: a plain link's URL (digest
-- is its md5, name a second hash of it) or an external ID. A row counts only if its link agrees.
CREATE TABLE IF NOT EXISTS link_claims (
    digest BINARY(16) NOT NULL,
    owner VARBINARY(64) NOT NULL,
    name VARBINARY(128) NOT NULL,
    code VARBINARY(512) NOT NULL,
    PRIMARY KEY (digest, owner, name)
) ENGINE=InnoDB;

-- Shard key: digest. Finds links by what many may share: a tag, or the URL of a link that is not
-- plain. A plain link without tags has no row here. A row counts only if its link agrees.
CREATE TABLE IF NOT EXISTS link_terms (
    digest BINARY(16) NOT NULL,
    created_at BIGINT NOT NULL,
    code VARBINARY(512) NOT NULL,
    owner VARBINARY(64) NOT NULL,
    PRIMARY KEY (digest, created_at, code),
    KEY by_owner (digest, owner, created_at, code)
) ENGINE=InnoDB;

-- One row. Its lock makes changes commit in the order of their numbers.
CREATE TABLE IF NOT EXISTS change_counter (
    id TINYINT NOT NULL,
    epoch BIGINT UNSIGNED NOT NULL,
    latest BIGINT UNSIGNED NOT NULL,
    trimmed BIGINT UNSIGNED NOT NULL,
    PRIMARY KEY (id)
) ENGINE=InnoDB;

-- kind: 1 a link (with its code and new version), 2 the keys, 3 the blocked hosts.
CREATE TABLE IF NOT EXISTS changes (
    number BIGINT UNSIGNED NOT NULL,
    kind TINYINT NOT NULL,
    code VARBINARY(512) NOT NULL,
    version BIGINT UNSIGNED NOT NULL,
    PRIMARY KEY (number)
) ENGINE=InnoDB;

-- hash is the secret's SHA-256. scope: 1 read, 2 write, 3 admin.
CREATE TABLE IF NOT EXISTS api_keys (
    id VARBINARY(32) NOT NULL,
    hash BINARY(32) NOT NULL,
    owner VARBINARY(64) NOT NULL,
    name VARBINARY(512) NOT NULL,
    scope TINYINT NOT NULL,
    rate_limit INT UNSIGNED NOT NULL,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (id)
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS blocked_hosts (
    host VARBINARY(255) NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (host)
) ENGINE=InnoDB;
