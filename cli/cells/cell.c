#include "cells/cell.h"

static bool is_one_of(char c, const char *characters)
{
    return c && strchr(characters, c);
}

static bool needs_guard(str text)
{
    while (text.len && is_one_of(text.data[0], "' ")) {
        text = str_skip(text, 1);
    }
    return text.len && is_one_of(text.data[0], "=+-@\t\r\n");
}

/* Semicolons and tabs too: some spreadsheets split there, and a formula could start after one. */
static bool needs_quotes(str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (text.data[i] <= ';' && is_one_of(text.data[i], "\",;\t\r\n")) {
            return true;
        }
    }
    return str_trim(text).len != text.len;
}

static bool is_signed_number(str text)
{
    for (size_t i = 1; i < text.len; i++) {
        if (!is_one_of(text.data[i], "0123456789.,")) {
            return false;
        }
    }
    return text.len > 1 && is_one_of(text.data[0], "+-");
}

static void add_cell(buf *out, str text, bool is_guarded, char terminator)
{
    str quote = needs_quotes(text) ? STR("\"") : STR_EMPTY;
    buf_add(out, quote);
    if (is_guarded) {
        buf_add_char(out, '\'');
    }
    str piece;
    while (str_cut(text, '"', &piece, &text)) {
        buf_add(out, piece);
        buf_add(out, STR("\"\""));
    }
    buf_add(out, piece);
    buf_add(out, quote);
    buf_add_char(out, terminator);
}

void cell_write(buf *out, str text, char terminator)
{
    add_cell(out, text, needs_guard(text), terminator);
}

void cell_echo(buf *out, str text, char terminator)
{
    add_cell(out, text, needs_guard(text) && !is_signed_number(text), terminator);
}

str cell_unguard(str text)
{
    return str_starts_with(text, STR("'")) && needs_guard(text) ? str_skip(text, 1) : text;
}
