#include "store/store.h"

#include <stdatomic.h>

#include "runtime/health.h"
#include "runtime/log.h"
#include "store/schema.h"

#define MAX_WAITING_JOBS 4096

static bool is_usable(schema_state state, status *error)
{
    if (state.version < schema_known_version()) {
        return status_unavailable(error, "wrong_schema",
                                  "the database has schema %u and this release needs %u: run "
                                  "`segue migrate`",
                                  state.version, schema_known_version());
    }
    return schema_check_not_ahead(state, error);
}

bool store_check_schema(db *conn, status *error)
{
    schema_state state = schema_read(conn);
    if (db_failed(conn)) {
        /* A schema that we cannot see is not a wrong one. */
        return status_unavailable(error, "mysql_unavailable", "cannot read the schema's version");
    }
    static atomic_bool has_been_usable;
    if (state.version == 0 && has_been_usable) {
        /* Nor is one that has vanished: a backup is being loaded, and caches are all there is. */
        return status_unavailable(error, "mysql_unavailable", "the database has lost its schema");
    }
    bool usable = is_usable(state, error);
    has_been_usable = has_been_usable || usable;
    if (!usable && !health_has_wrong_schema()) {
        log_error("not serving", LOG_TEXT("cause", error->message));
    }
    health_set_wrong_schema(!usable);
    return usable;
}

db_pool *store_pool_new(const db_config *config, size_t workers)
{
    return db_pool_new(&(db_pool_config){
        .config = config,
        .workers = workers,
        .max_queue = MAX_WAITING_JOBS,
        .timeout = STORE_TIMEOUT,
        .check = store_check_schema,
    });
}
