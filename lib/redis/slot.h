/* How Redis Cluster spreads keys. */
#pragma once

#include "base/str.h"

#define SLOT_COUNT 16384

/* Only the part in the first {braces} counts, if there is one. */
size_t redis_slot_of_key(str key);
