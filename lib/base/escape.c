#include "base/escape.h"

#include "base/utf8.h"

static bool is_plain_json(char c)
{
    return c >= ' ' && c < 0x7f && c != '"' && c != '\\';
}

void escape_json(buf *out, str text)
{
    buf_add_char(out, '"');
    while (text.len) {
        size_t plain = 0;
        while (plain < text.len && is_plain_json(text.data[plain])) {
            plain++;
        }
        buf_add(out, str_head(text, plain));
        text = str_skip(text, plain);
        if (text.len == 0) {
            break;
        }
        int32_t character = utf8_next(&text);
        if (character == '"' || character == '\\') {
            buf_printf(out, "\\%c", character);
        } else if (character == UTF8_INVALID) {
            buf_add(out, STR("\\ufffd"));
        } else if (character < 0xa0) { /* Controls, which a terminal would act on. */
            buf_printf(out, "\\u%04x", (unsigned)character);
        } else {
            utf8_add(out, character);
        }
    }
    buf_add_char(out, '"');
}

void escape_html(buf *out, str text)
{
    static const char *const entities[128] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;",
    };
    for (size_t i = 0; i < text.len; i++) {
        uint8_t c = (uint8_t)text.data[i];
        if (c < COUNT_OF(entities) && entities[c]) {
            buf_add(out, str_from(entities[c]));
        } else {
            buf_add_char(out, (char)c);
        }
    }
}

void escape_percent(buf *out, str text, const char *keep)
{
    for (size_t i = 0; i < text.len; i++) {
        char c = text.data[i];
        if (ascii_is_letter(c) || ascii_is_digit(c) ||
            (c && (strchr("-_.~", c) || strchr(keep, c)))) {
            buf_add_char(out, c);
        } else {
            buf_printf(out, "%%%02X", (uint8_t)c);
        }
    }
}

void unescape_percent(buf *out, str text)
{
    for (size_t i = 0; i < text.len; i++) {
        bool room = text.data[i] == '%' && i + 2 < text.len;
        int high = room ? ascii_hex_value(text.data[i + 1]) : -1;
        int low = room ? ascii_hex_value(text.data[i + 2]) : -1;
        if (high >= 0 && low >= 0) {
            buf_add_char(out, (char)(high * 16 + low));
            i += 2;
        } else {
            buf_add_char(out, text.data[i]);
        }
    }
}
