/* A listening TCP socket on an event loop. */
#pragma once

#include <sys/socket.h>

#include "base/status.h"
#include "runtime/loop.h"

typedef struct listener listener;

/* Binds "host:port", "[::1]:port" or ":port" (every interface) and returns the socket, or -1. The
 * error names the address and `setting`, so that the user knows what moves it. */
int listener_bind(const char *address, const char *setting, status *error);

/* The same for `count` sockets, over which the kernel spreads the connections. Another process
 * still finds the address in use. */
bool listener_bind_group(const char *address, const char *setting, int *fds, size_t count,
                         status *error);

/* Whether only this machine can reach `address`. */
bool listener_is_loopback(const char *address);

/* `fd` is non-blocking, has TCP_NODELAY, and is the callee's to close. */
typedef void listener_accept_fn(int fd, const struct sockaddr *peer, void *context);

/* Takes over a socket from listener_bind. Out of descriptors, it pauses and tries again. */
listener *listener_new(event_loop *loop, int fd, listener_accept_fn *on_accept, void *context);

/* Accepts the connections that wait, which closing the socket would reset. */
void listener_flush(listener *l);

/* Accepts NULL. Not to be called from `on_accept`. */
void listener_free(listener *l);
