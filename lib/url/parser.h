/* The WHATWG URL Standard's parser and serialiser in one pass, for input with no base URL. It
 * refuses file: URLs, which Segue has no use for. Takes linear time. Pure. */
#pragma once

#include "base/buf.h"

/* Adds the serialisation of `input`, which is UTF-8, and returns NULL. Or else adds nothing, and
 * returns a phrase that says what is wrong, such as "it has no host". */
const char *url_parse(str input, buf *out);

/* The scheme that `text` starts with, as written and without its colon, or an empty string. */
str url_scheme(str text);

/* Views into a serialised URL, without their delimiters. What it lacks is empty. */
typedef struct {
    str scheme;
    str credentials;
    str host;
    str port;
    str rest; /* The path, query and fragment. */
} url_parts;

url_parts url_split(str url);

/* The port of a lower-case special scheme, such as "443", or NULL for any other scheme. */
const char *url_default_port(str scheme);
