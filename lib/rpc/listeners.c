#include "rpc/listeners.h"

#include <stdlib.h>

#include "net/listener.h"
#include "rpc/port.h"

struct rpc_listeners {
    rpc_port *ports[2];
    size_t count;
};

rpc_listeners *rpc_listeners_new(event_loop *loop, rpc_router *router, const settings *config,
                                 status *error)
{
    const struct {
        const char *setting;
        const char *address;
        const rpc_protocol *protocol;
    } wanted[] = {
        {"rpc-listen", config->rpc_listen, &frame_protocol},
        {"grpc-listen", config->grpc_listen, &grpc_protocol},
    };
    rpc_listeners *listeners = NEW(rpc_listeners);
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        if (!*wanted[i].address) {
            continue;
        }
        int fd = listener_bind(wanted[i].address, wanted[i].setting, error);
        if (fd < 0) {
            rpc_listeners_free(listeners);
            return NULL;
        }
        listeners->ports[listeners->count++] =
            rpc_port_new(loop, fd, wanted[i].protocol, router, (size_t)config->max_connections);
    }
    return listeners;
}

void rpc_listeners_drain(rpc_listeners *listeners)
{
    for (size_t i = 0; i < listeners->count; i++) {
        rpc_port_drain(listeners->ports[i]);
    }
}

bool rpc_listeners_are_drained(const rpc_listeners *listeners)
{
    for (size_t i = 0; i < listeners->count; i++) {
        if (!rpc_port_is_drained(listeners->ports[i])) {
            return false;
        }
    }
    return true;
}

void rpc_listeners_free(rpc_listeners *listeners)
{
    for (size_t i = 0; i < listeners->count; i++) {
        rpc_port_free(listeners->ports[i]);
    }
    free(listeners);
}
