/* Naming many codes in one statement. */
#pragma once

#include "mysql/sql.h"

/* From 1,000 values on, MariaDB turns an IN list into a join with a temporary table. */
#define LONGEST_IN_LIST ((size_t)500)

static inline void sql_where_code_in(buf *sql, const str *codes, size_t count)
{
    sql_add(sql, " WHERE code IN (");
    for (size_t i = 0, items = 0; i < count; i++) {
        sql_next_item(sql, &items);
        sql_add(sql, "?", sql_str(codes[i]));
    }
    sql_add(sql, ")");
}
