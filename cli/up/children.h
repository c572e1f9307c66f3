/* The processes that `segue up` runs. Each logs to a file, is out of reach of the terminal's
 * Ctrl-C so that it can be stopped in its turn, and is killed by the kernel if this process dies.
 *
 * A stop signal is only ever noticed in children_wait, which then fails with STATUS_CANCELLED. */
#pragma once

#include <signal.h>

#include "base/clock.h"
#include "up/home.h"

#define MOST_CHILDREN 8

typedef struct {
    const char *name;
    const char *log_path;
    pid_t pid;    /* 0 once it has ended. */
    bool is_task; /* It is meant to end. */
    int wait_status;
} child;

typedef struct {
    const home *home;
    sigset_t signals;
    child all[MOST_CHILDREN];
    size_t count;
} children;

void children_init(children *group, const home *h);

/* Starts a server, in the home folder if `in_home`, with this process's environment. */
bool children_start(children *group, const char *name, const char *const *arguments, bool in_home,
                    status *error);

/* Runs a task to its end. */
bool children_run(children *group, const char *name, const char *const *arguments, status *error);

/* Lets up to `duration` pass. Fails on a stop signal, and when a server ends or a task fails, after
 * showing the end of its log. */
bool children_wait(children *group, int64_t duration, status *error);

/* Stops them one at a time, the youngest first, and kills any that outlasts `patience`. Fails if
 * a server did not stop cleanly. */
bool children_stop(children *group, int64_t patience, status *error);
