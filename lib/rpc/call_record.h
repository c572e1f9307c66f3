/* What is kept of a call once it is answered: metrics, and a line in the access log. */
#pragma once

#include "rpc/transport.h"

/* Declares the metrics, with a series for each method. A process has one table of methods. */
void call_record_prepare(const rpc_router_config *config);

void call_record(const rpc_router_config *config, const rpc_exchange *exchange,
                 const status *outcome, int64_t duration);
