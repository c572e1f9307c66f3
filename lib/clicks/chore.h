/* A thread for blocking work that recurs, such as sending or folding clicks. */
#pragma once

#include "base/core.h"

typedef struct chore chore;

/* `step` runs at once and then again and again. It returns how long to rest before the next. */
chore *chore_start(int64_t (*step)(void *context), void *context);

/* Ends the rest that is under way, or the next one. Any thread. */
void chore_wake(chore *c);

/* Waits for the step that is under way, and releases. */
void chore_stop(chore *c);
