/* The blocked hosts. Immutable and counted by reference, so threads can share one. Pure. */
#pragma once

#include "base/str.h"

typedef struct host_set host_set;

/* From normalised host names, each followed by a line feed. The caller holds one reference. */
host_set *host_set_new(str lines);
host_set *host_set_retain(host_set *set);
/* Accepts NULL. */
void host_set_release(host_set *set);

/* What it was made from. */
str host_set_lines(const host_set *set);

/* Whether a stored URL leads to one of the hosts or to a subdomain of one. NULL blocks nothing. */
bool host_set_blocks(const host_set *set, str url);
