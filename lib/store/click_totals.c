#include "store/click_totals.h"

#include "base/map.h"

void click_totals_read(db *conn, click_total *const *totals, size_t count)
{
    if (!count) {
        return;
    }
    map by_code = {0};
    buf sql = {0};
    size_t listed = 0;
    sql_add(&sql, "SELECT code, clicks, last_click_at FROM click_totals WHERE code IN (");
    for (size_t i = 0; i < count; i++) {
        *totals[i] = (click_total){.code = totals[i]->code};
        map_put(&by_code, totals[i]->code, totals[i]);
        sql_next_item(&sql, &listed);
        sql_add(&sql, "?", sql_str(totals[i]->code));
    }
    sql_add(&sql, ")");
    db_send(conn, buf_str(&sql));
    while (db_next_row(conn)) {
        click_total *total = map_get(&by_code, db_str(conn, 0));
        if (total) {
            total->clicks = db_uint(conn, 1);
            total->last_click_at = db_int(conn, 2);
        }
    }
    /* Of a code that repeats, the map holds only the last. */
    for (size_t i = 0; i < count; i++) {
        *totals[i] = *(const click_total *)map_get(&by_code, totals[i]->code);
    }
    buf_free(&sql);
    map_free(&by_code);
}

static void delete_rows(db *conn, const char *table, const str *codes, size_t count)
{
    buf sql = {0};
    buf_printf(&sql, "DELETE FROM %s WHERE code IN (", table);
    for (size_t i = 0, listed = 0; i < count; i++) {
        sql_next_item(&sql, &listed);
        sql_add(&sql, "?", sql_str(codes[i]));
    }
    sql_add(&sql, ")");
    db_send(conn, buf_str(&sql));
    buf_free(&sql);
}

void click_totals_forget(db *conn, const str *codes, size_t count)
{
    if (count) {
        delete_rows(conn, "click_totals", codes, count);
        delete_rows(conn, "click_days", codes, count);
    }
}
