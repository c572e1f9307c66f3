/* The inside of a db, private to lib/mysql: statement.c talks to the server, session.c finds one
 * and sets it up, and db.c retries. */
#pragma once

#include "base/clock.h"
#include "mysql/connector.h"
#include "mysql/failure.h"

struct db {
    const db_config *config;
    int64_t timeout;
    db_check_fn *check;
    int64_t cutoff; /* When waits for the server become short, or 0. */
    bool is_spare;  /* Others have sessions, so a failure to connect is not an outage. */

    MYSQL *handle; /* NULL while there is no session. */
    size_t host;
    bool is_galera;
    int64_t vetted_at;

    buf sql;
    MYSQL_RES *result;
    MYSQL_ROW row;
    const unsigned long *lengths;

    failure_kind failure;
    bool is_check_refusal;
    unsigned error_number;
    char cause[256];
    status error;
};

/* ---- statement.c ---- */

/* Records the operation's failure, and is false. */
bool db_fail(db *conn, failure_kind kind, const char *cause);
void db_clear_failure(db *conn);
void db_clear_result(db *conn);
void db_rollback(db *conn);

/* How long the next wait for the server may take, or 0 for no bound. */
int64_t db_patience(const db *conn);

/* ---- session.c ---- */

/* Leaves a session on a usable host that has passed the check, or else a failure. */
bool db_session_ensure(db *conn);
/* Repeats the check. It is a db_operation, with no use for its context. */
void db_session_check(db *conn, void *context);
/* Makes every connection try the other hosts before this session's. */
void db_session_avoid_host(const db *conn);
void db_session_close(db *conn);

/* ---- db.c ---- */

typedef enum {
    ATTEMPT_DONE,
    ATTEMPT_FAILED,    /* The operation ran and failed. */
    ATTEMPT_NO_SERVER, /* It did not run. */
} attempt_outcome;

/* One turn of db_run. A failure stays in `conn` until the next. */
attempt_outcome db_attempt(db *conn, db_operation *operation, void *context);

/* After the `attempts`-th has failed: pauses and returns true if another is worth making. */
bool db_await_retry(const db *conn, unsigned attempts, int64_t deadline);
