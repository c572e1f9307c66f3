#include "text.h"

#include "base/clock.h"

static char *move_to_arena(buf *text, arena *memory)
{
    char *copy = arena_cstr(memory, buf_str(text));
    buf_free(text);
    return copy;
}

char *text_printf(arena *memory, const char *format, ...)
{
    buf text = {0};
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(&text, format, arguments);
    va_end(arguments);
    return move_to_arena(&text, memory);
}

char *text_moment(arena *memory, int64_t moment)
{
    buf text = {0};
    if (moment) {
        moment_format(&text, moment);
    }
    return move_to_arena(&text, memory);
}

char *text_join(arena *memory, char *const *items, size_t count, const char *separator)
{
    buf text = {0};
    for (size_t i = 0; i < count; i++) {
        buf_add(&text, str_from(i ? separator : ""));
        buf_add(&text, str_from(items[i]));
    }
    return move_to_arena(&text, memory);
}
