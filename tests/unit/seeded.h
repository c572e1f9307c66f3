/* Random input for property tests, the same on every run. */
#pragma once

#include <stdlib.h>

#include "base/buf.h"

typedef struct {
    unsigned short state[3];
} seeded;

static inline size_t seeded_below(seeded *random, size_t bound)
{
    return (size_t)nrand48(random->state) % bound;
}

/* Adds up to `most` pieces, each any of `pieces`. */
static inline void seeded_add_pieces(seeded *random, const char *const *pieces, size_t count,
                                     size_t most, buf *out)
{
    for (size_t left = seeded_below(random, most + 1); left > 0; left--) {
        buf_add(out, str_from(pieces[seeded_below(random, count)]));
    }
}
