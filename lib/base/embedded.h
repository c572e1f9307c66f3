/* Files compiled into a program by `segue_embed` in CMake. A table ends with a NULL name. */
#pragma once

#include "base/str.h"

typedef struct {
    const char *name; /* Without its folder. */
    str content;      /* A NUL follows it. */
} embedded_file;

static inline const embedded_file *embedded_find(const embedded_file *table, str name)
{
    for (; table->name; table++) {
        if (str_is(name, table->name)) {
            return table;
        }
    }
    return NULL;
}
