/* The way in to Segue's tables: connections that have checked the schema. */
#pragma once

#include "mysql/pool.h"

/* How long an ordinary statement may take before its connection is given up. */
#define STORE_TIMEOUT (3 * SECOND)

/* Whether this release can use the database's schema. It also tells runtime/health.h. */
bool store_check_schema(db *conn, status *error);

/* A pool with that check, STORE_TIMEOUT and a bounded queue. */
db_pool *store_pool_new(const db_config *config, size_t workers);
