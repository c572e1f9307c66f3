/* What a mysql-url says. Private to lib/mysql. */
#pragma once

#include <stdatomic.h>

#include "mysql/db.h"
#include "net/server_url.h"

typedef enum {
    DB_TLS_OFF,
    DB_TLS_REQUIRED,
    DB_TLS_VERIFY,
} db_tls;

struct db_config {
    server_url url;
    const char *database;
    db_tls tls;
    const char *ca_file; /* Or NULL. */

    /* The host to try first, and all that changes: what one connection learns spares the others a
     * wait, and keeps a process on one node of a cluster. */
    atomic_size_t *preferred_host;
    arena memory;
};
