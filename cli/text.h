/* Formatted text that lives as long as an arena. */
#pragma once

#include "base/arena.h"

char *text_printf(arena *memory, const char *format, ...) PRINTF_LIKE(2, 3);

/* RFC 3339, or "" for none. */
char *text_moment(arena *memory, int64_t moment);

char *text_join(arena *memory, char *const *items, size_t count, const char *separator);
