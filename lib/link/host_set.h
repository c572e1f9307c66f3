/* The blocked hosts. Immutable and counted by reference, so threads can share one. Pure. */
#pragma once

#include "base/str.h"

/* The longest name that DNS allows. */
#define HOST_MAX_BYTES ((size_t)253)

typedef struct host_set host_set;

/* From normalised host names, each followed by a line feed. The caller holds one reference. */
host_set *host_set_new(str lines);
/* Both accept NULL. */
host_set *host_set_retain(host_set *set);

void host_set_release(host_set *set);

/* What it was made from. */
str host_set_lines(const host_set *set);

/* Whether a stored URL leads to one of the hosts or to a subdomain of one. NULL blocks nothing. */
bool host_set_blocks(const host_set *set, str url);
