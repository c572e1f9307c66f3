/* A keyed one-to-one map from IDs to codes: no two IDs share a code, and without the key one code
 * tells nothing of the next. Pure, but for one thread at a time.
 *
 * The map must never change. New codes would then collide with stored ones. */
#pragma once

#include "code/alphabet.h"

#define PERMUTATION_MAX_LENGTH 32

typedef struct {
    char bytes[32];
} permutation_key;

typedef struct permutation permutation;

permutation *permutation_new(const permutation_key *key, const alphabet *a);
void permutation_free(permutation *p);

/* The code is as long as `id` is in base N, or `least` if that is more: it grows, never wraps. */
void permutation_spell(permutation *p, uint64_t id, size_t least, code_text *code);
