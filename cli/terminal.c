#include "terminal.h"

#include "base/utf8.h"

static bool acts_on_terminal(int32_t character)
{
    static const struct {
        int32_t first, last;
    } ranges[] = {
        {0x00, 0x1f},     /* C0 controls */
        {0x7f, 0x9f},     /* DEL and C1 controls */
        {0x2028, 0x202e}, /* Line separators, direction embeddings and overrides */
        {0x2066, 0x2069}, /* Direction isolates */
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        if (character >= ranges[i].first && character <= ranges[i].last) {
            return true;
        }
    }
    return false;
}

void terminal_escape(buf *out, str text)
{
    while (text.len) {
        unsigned first_byte = (unsigned char)text.data[0];
        int32_t character = utf8_next(&text);
        if (character == UTF8_INVALID) {
            buf_printf(out, "\\x%02x", first_byte);
        } else if (character == '\n') {
            buf_add(out, STR("\\n"));
        } else if (acts_on_terminal(character)) {
            buf_printf(out, "\\u%04x", (unsigned)character);
        } else {
            utf8_add(out, character);
        }
    }
}

void terminal_line(FILE *out, const char *format, ...)
{
    buf raw = {0};
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(&raw, format, arguments);
    va_end(arguments);

    buf safe = {0};
    terminal_escape(&safe, buf_str(&raw));
    buf_add_char(&safe, '\n');
    fputs(buf_cstr(&safe), out);
    buf_free(&safe);
    buf_free(&raw);
}
