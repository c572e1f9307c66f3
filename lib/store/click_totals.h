/* What the link operations need of the click tables. Steps of a db_operation. */
#pragma once

#include "mysql/db.h"

typedef struct {
    str code;
    uint64_t clicks; /* These two are the result, and 0 for a link that nobody has clicked. */
    int64_t last_click_at;
} click_total;

/* One query for all the codes, which may repeat. */
void click_totals_read(db *conn, click_total *const *totals, size_t count);

/* Removes the totals and the days of these links, within the caller's transaction. */
void click_totals_forget(db *conn, const str *codes, size_t count);
