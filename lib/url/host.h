/* The URL Standard's host parser. Pure. */
#pragma once

#include "base/buf.h"

/* Adds the serialised host: for a special scheme a lower-case ASCII domain or an IP address, and
 * for another nearly what was written. Returns NULL, or a phrase that says what is wrong, in which
 * case a part may have been added. */
const char *host_parse(str input, bool is_special, buf *out);
