/* Building SQL. The text is always a literal and every value goes through a '?', so that users'
 * text can only ever be a value:
 *
 *     sql_add(&sql, "code = ? AND version > ?", sql_str(code), sql_int(version));
 */
#pragma once

#include "base/buf.h"

typedef struct {
    enum {
        SQL_END,
        SQL_STRING,
        SQL_SIGNED,
        SQL_UNSIGNED,
    } type;
    str string;
    uint64_t number;
} sql_value;

/* Any bytes, as a binary string. */
static inline sql_value sql_str(str value)
{
    return (sql_value){.type = SQL_STRING, .string = value};
}

static inline sql_value sql_int(int64_t value)
{
    return (sql_value){.type = SQL_SIGNED, .number = (uint64_t)value};
}

static inline sql_value sql_uint(uint64_t value)
{
    return (sql_value){.type = SQL_UNSIGNED, .number = value};
}

/* `values` ends with SQL_END, and has one for each '?'. */
void sql_add_values(buf *sql, const char *text, const sql_value *values);

/* Expands `"text", value...` to the last two arguments of sql_add_values. */
#define SQL_TEXT_AND_VALUES(text, ...) "" text, ((const sql_value[]){__VA_ARGS__})
#define sql_add(sql, ...) sql_add_values(sql, SQL_TEXT_AND_VALUES(__VA_ARGS__, {0}))

/* Adds the comma before every item of a list but the first. `count` starts at 0. */
static inline void sql_next_item(buf *sql, size_t *count)
{
    if ((*count)++) {
        buf_add_char(sql, ',');
    }
}
