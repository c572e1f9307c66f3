/* A service's protobuf/TCP and gRPC listeners, as rpc-listen and grpc-listen ask for them. */
#pragma once

#include "rpc/call.h"
#include "runtime/settings.h"

typedef struct rpc_listeners rpc_listeners;

rpc_listeners *rpc_listeners_new(event_loop *loop, rpc_router *router, const settings *config,
                                 status *error);

/* Stops accepting, and closes each connection once its calls are answered. */
void rpc_listeners_drain(rpc_listeners *listeners);
bool rpc_listeners_are_drained(const rpc_listeners *listeners);
void rpc_listeners_free(rpc_listeners *listeners);
