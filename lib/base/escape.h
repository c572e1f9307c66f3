/* Keeping text as text inside other formats. */
#pragma once

#include "base/buf.h"

/* Adds `text` as a JSON string, with its quotes. Bad UTF-8 becomes U+FFFD. */
void escape_json(buf *out, str text);

/* Adds `text` for an HTML element or a quoted attribute. */
void escape_html(buf *out, str text);

/* Adds `text` with everything but A-Z a-z 0-9 - _ . ~ and the characters of `keep` as %XX. */
void escape_percent(buf *out, str text, const char *keep);

/* Adds `text` with each %XX decoded. A '%' that starts no escape is kept. */
void unescape_percent(buf *out, str text);
