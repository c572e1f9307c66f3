/* A request for a code, and what was found for it. */
#pragma once

#include "http/server.h"
#include "link/route.h"

typedef struct {
    http_request *request;
    str code;
    bool preview;
    int64_t arrived; /* On the steady clock. */
} visit;

typedef enum {
    TROUBLE_NONE,
    TROUBLE_MYSQL, /* Not cached, and MySQL does not answer. */
    TROUBLE_OVERLOAD,
    TROUBLE_SCHEMA,
    TROUBLE_DAMAGED, /* Its row holds what no writer would store. */
} visit_trouble;

typedef struct {
    visit_trouble trouble;   /* If there is any, the rest means nothing. */
    route_state state;       /* Blocked hosts aside. */
    const link_route *route; /* These two are for ROUTE_LIVE. */
    int64_t moment;          /* When it was found live, on the wall clock. */
} finding;
