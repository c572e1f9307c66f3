/* Bytes that grow as they are added to. A zeroed buf is empty and ready. */
#pragma once

#include <stdarg.h>

#include "base/str.h"

typedef struct {
    char *data;
    size_t len;
    size_t capacity;
} buf;

void buf_grow(buf *b, size_t extra);

/* Makes room for `extra` more bytes and returns where they go. The caller then adds to `len`. */
static inline char *buf_reserve(buf *b, size_t extra)
{
    if (!b->data || b->capacity - b->len < extra) {
        buf_grow(b, extra);
    }
    CHECK(b->data != NULL);
    return b->data + b->len;
}

static inline void buf_add(buf *b, str s)
{
    if (s.len) {
        memcpy(buf_reserve(b, s.len), s.data, s.len);
        b->len += s.len;
    }
}

static inline void buf_add_char(buf *b, char c)
{
    *buf_reserve(b, 1) = c;
    b->len++;
}

/* The contents, valid until the next change. */
static inline str buf_str(const buf *b)
{
    return b->data ? (str){b->data, b->len} : STR_EMPTY;
}

/* The same with a NUL after them. */
const char *buf_cstr(buf *b);

void buf_add_u64(buf *b, uint64_t value);
/* Two lower-case digits a byte. */
void buf_add_hex(buf *b, str bytes);
void buf_printf(buf *b, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_vprintf(buf *b, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Adds the file's contents. On failure errno says why: EFBIG for more than `limit` bytes. */
bool buf_add_file(buf *b, const char *path, size_t limit);

/* Releases the memory and leaves `b` empty. */
void buf_free(buf *b);
