/* A progress bar on standard error, drawn only if that is a terminal. */
#pragma once

#include "base/core.h"

typedef struct {
    bool is_enabled;
    bool is_drawn;
    int64_t next_draw;
    size_t draws;
} progress;

#define PROGRESS_UNKNOWN (-1.0)

progress progress_begin(void);

/* Cheap enough to call for every row. `fraction` is from 0 to 1, or PROGRESS_UNKNOWN. */
void progress_show(progress *bar, const char *label, double fraction, size_t count);

/* Call before writing anything else to the terminal, and at the end. */
void progress_clear(progress *bar);
