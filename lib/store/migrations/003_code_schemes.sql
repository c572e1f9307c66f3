-- What the redis and snowflake code schemes must not forget.

-- One row for each Redis server's stripe of the counter. Stripe s of n gives the numbers s + n*k,
-- and none above high_water has been leased.
CREATE TABLE IF NOT EXISTS code_counters (
    stripes INT UNSIGNED NOT NULL,
    stripe INT UNSIGNED NOT NULL,
    high_water BIGINT UNSIGNED NOT NULL,
    PRIMARY KEY (stripes, stripe)
) ENGINE=InnoDB;

-- Snowflake worker numbers. No ID under a number has a time after its leased_until.
CREATE TABLE IF NOT EXISTS code_workers (
    worker INT UNSIGNED NOT NULL,
    holder BIGINT UNSIGNED NOT NULL,
    leased_until BIGINT NOT NULL,
    PRIMARY KEY (worker)
) ENGINE=InnoDB;
