/* Finds the link for a visit: in this thread's cache, then in Redis, then in MySQL. Visits to the
 * same code share one look-up. Belongs to one event loop. */
#pragma once

#include "node.h"
#include "visit.h"

typedef struct resolver resolver;

/* Neither argument is valid after the return. */
typedef void resolver_fn(const visit *v, const finding *found, void *context);

typedef struct {
    const redirect_node *node;
    size_t cache_budget;
    size_t max_queue; /* Codes that may wait for MySQL. */
    resolver_fn *on_found;
    void *context;
} resolver_config;

resolver *resolver_new(event_loop *loop, const resolver_config *config);

/* Whether its first attempt to reach Redis is over. */
bool resolver_is_ready(const resolver *self);

/* Calls `on_found` once: at once, or within a few seconds. */
void resolver_find(resolver *self, const visit *v);

/* Answers the visits that still wait. Stop the node's pool first. */
void resolver_free(resolver *self);
