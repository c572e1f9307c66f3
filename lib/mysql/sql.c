#include "mysql/sql.h"

/* Whether the text means itself between quotes, in every sql_mode and character set. The loop has
 * no early exit so that it vectorises. */
static bool is_harmless(str text)
{
    unsigned char harmful = 0;
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.data[i];
        harmful |= (c < ' ') | (c > '~') | (c == '\'') | (c == '\\');
    }
    return !harmful;
}

static void add_string(buf *sql, str text)
{
    if (is_harmless(text)) {
        buf_add_char(sql, '\'');
        buf_add(sql, text);
    } else {
        buf_add(sql, STR("X'"));
        buf_add_hex(sql, text);
    }
    buf_add_char(sql, '\'');
}

static void add_value(buf *sql, const sql_value *value)
{
    CHECK(value->type != SQL_END);
    if (value->type == SQL_STRING) {
        add_string(sql, value->string);
    } else if (value->type == SQL_SIGNED && (int64_t)value->number < 0) {
        buf_add_char(sql, '-');
        buf_add_u64(sql, -value->number);
    } else {
        buf_add_u64(sql, value->number);
    }
}

void sql_add_values(buf *sql, const char *text, const sql_value *values)
{
    for (;; values++) {
        const char *mark = strchrnul(text, '?');
        buf_add(sql, (str){text, (size_t)(mark - text)});
        if (!*mark) {
            break;
        }
        add_value(sql, values);
        text = mark + 1;
    }
    CHECK(values->type == SQL_END);
}
