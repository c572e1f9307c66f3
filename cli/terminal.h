/* Output for people. Titles, URLs and the like come from others, so they are never written raw: a
 * control character could rewrite the screen or pass for another line of output. */
#pragma once

#include <stdio.h>

#include "base/buf.h"

/* Adds `text` with control characters, direction overrides and bad UTF-8 spelled as escapes. */
void terminal_escape(buf *out, str text);

/* Writes the formatted text, escaped, and then a line break. */
void terminal_line(FILE *out, const char *format, ...) PRINTF_LIKE(2, 3);
