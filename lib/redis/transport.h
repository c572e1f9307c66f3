/* A connected socket with its buffers, in plain text or TLS. It is not a bufferevent, which reads
 * 4 KiB at a time, allocates as it goes and calls epoll_ctl twice for each write. */
#pragma once

#include "net/tls.h"
#include "runtime/loop.h"

typedef struct transport transport;

typedef struct {
    /* Removes from `input` what it has used, and returns NULL, or why the connection must end. */
    const char *(*on_input)(buf *input, void *context);
    /* Must free the transport. */
    void (*on_broken)(const char *problem, void *context);
} transport_handlers;

/* Takes over `fd` and `session`, which is NULL for plain text. */
transport *transport_new(event_loop *loop, int fd, SSL *session, const transport_handlers *handlers,
                         void *context);

/* What is added to it now leaves in one write, after the loop's other ready events. */
buf *transport_output(transport *t);
/* Bytes that the socket has not taken yet. */
size_t transport_backlog(const transport *t);

/* Writes what it can without waiting, and closes. Not from `on_input`. Takes NULL. */
void transport_free(transport *t);
