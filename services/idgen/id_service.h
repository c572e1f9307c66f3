/* IdService: segments of IDs for callers that hold the token. */
#pragma once

#include "mysql/pool.h"
#include "rpc/call.h"
#include "runtime/settings.h"

typedef struct {
    const settings *settings;
    db_pool *pool;
    mailbox *mailbox;
} id_service;

/* Refuses settings that would let another machine reserve IDs without a token. */
bool id_service_check_settings(const settings *config, status *error);

/* `service` must outlive the router. */
rpc_router *id_service_router_new(event_loop *loop, id_service *service);
