/* What the three services do alike: arguments, logging, the main loop, the ops listener, signals.
 * A service's main reads:
 *
 *     service *self = service_new(...);     settings are read; not ready yet
 *     ...make the parts and listeners...    service_abort on a bad setting or a port in use
 *     service_run(self);                    ready, until SIGTERM and then drain-seconds
 *     ...drain the listeners, free the parts in reverse...
 *     return service_free(self);
 */
#pragma once

#include "http/server.h"
#include "runtime/loop.h"
#include "runtime/settings.h"

/* How long calls that are under way get to finish once the listeners have closed. */
#define SERVICE_STOP_TIMEOUT (8 * SECOND)

typedef struct {
    settings settings;
    event_loop *loop;

    /* The rest is service.c's. */
    http_server *ops;
    struct event *signals[2];
    timer *drain;
} service;

/* Exits after --help or --version, with 2 on wrong usage, and with 1 if ops-listen is taken. */
service *service_new(program which, const char *name, const char *summary, int argc, char **argv);

/* Reports why the service cannot start, and exits: with 2 for STATUS_INVALID_ARGUMENT, else 1. */
_Noreturn void service_abort(const status *error);

void service_run(service *self);

/* Returns main's exit status. */
int service_free(service *self);

/* Answers /healthz and /readyz. For any other path it does nothing and returns false. Any thread.
 */
bool service_answer_probe(http_request *request);
