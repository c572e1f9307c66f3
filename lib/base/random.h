/* Randomness from the kernel, fit for secrets. Any thread. */
#pragma once

#include "base/core.h"

void random_bytes(void *out, size_t count);
uint64_t random_u64(void);
