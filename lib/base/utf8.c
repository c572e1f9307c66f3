#include "base/utf8.h"

#include <unicode/utf8.h>

int32_t utf8_next(str *rest)
{
    const uint8_t *bytes = (const uint8_t *)rest->data;
    int32_t available = (int32_t)MIN(rest->len, U8_MAX_LENGTH);
    int32_t used = 0;
    UChar32 character = 0;
    U8_NEXT(bytes, used, available, character);
    *rest = str_skip(*rest, (size_t)used);
    return character < 0 ? UTF8_INVALID : character;
}

bool utf8_valid(str s)
{
    while (s.len) {
        if ((uint8_t)s.data[0] < 0x80) {
            s = str_skip(s, 1);
        } else if (utf8_next(&s) == UTF8_INVALID) {
            return false;
        }
    }
    return true;
}

size_t utf8_length(str s)
{
    size_t count = 0;
    for (; s.len; count++) {
        utf8_next(&s);
    }
    return count;
}

str utf8_head(str s, size_t count)
{
    str rest = s;
    for (; rest.len && count; count--) {
        utf8_next(&rest);
    }
    return str_head(s, s.len - rest.len);
}

void utf8_add(buf *out, int32_t character)
{
    uint8_t *bytes = (uint8_t *)buf_reserve(out, U8_MAX_LENGTH);
    size_t used = 0;
    U8_APPEND_UNSAFE(bytes, used, character);
    out->len += used;
}

void utf8_repair(char *text, size_t len)
{
    str rest = {text, len};
    while (rest.len) {
        size_t start = len - rest.len;
        if (utf8_next(&rest) == UTF8_INVALID) {
            memset(text + start, '?', len - rest.len - start);
        }
    }
}
