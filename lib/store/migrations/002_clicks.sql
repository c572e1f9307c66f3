-- Clicks. These tables stay together, unsharded, and are never joined to links.

-- What the redirect nodes have counted. A folded batch stays for a while without its body, so that
-- a late retry of its insert changes nothing; a damaged one keeps its body. Both times are by the
-- server's clock.
CREATE TABLE IF NOT EXISTS click_batches (
    id BINARY(16) NOT NULL,
    created_at BIGINT NOT NULL,
    folded_at BIGINT NOT NULL DEFAULT 0,
    clicks BIGINT UNSIGNED NOT NULL,
    body MEDIUMBLOB NOT NULL,
    PRIMARY KEY (id),
    KEY by_state (folded_at, created_at, clicks)
) ENGINE=InnoDB;

-- The sum of batches that was too large for one short transaction, cut up in the order of codes.
CREATE TABLE IF NOT EXISTS click_parts (
    created_at BIGINT NOT NULL,
    id BINARY(16) NOT NULL,
    clicks BIGINT UNSIGNED NOT NULL,
    body MEDIUMBLOB NOT NULL,
    PRIMARY KEY (created_at, id)
) ENGINE=InnoDB;

-- Without bots. Whoever changes a link's days locks its row here first.
CREATE TABLE IF NOT EXISTS click_totals (
    code VARBINARY(512) NOT NULL,
    clicks BIGINT UNSIGNED NOT NULL,
    last_click_at BIGINT NOT NULL,
    PRIMARY KEY (code)
) ENGINE=InnoDB;

-- day counts UTC days since the Unix epoch. lib/clicks/breakdown.h has the blob's format.
CREATE TABLE IF NOT EXISTS click_days (
    code VARBINARY(512) NOT NULL,
    day INT NOT NULL,
    clicks BIGINT UNSIGNED NOT NULL,
    bot_clicks BIGINT UNSIGNED NOT NULL,
    breakdown BLOB NOT NULL,
    PRIMARY KEY (code, day)
) ENGINE=InnoDB;
