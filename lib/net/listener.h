/* A listening TCP socket on an event loop. */
#pragma once

#include <sys/socket.h>

#include "base/status.h"
#include "runtime/loop.h"

typedef struct listener listener;

/* Binds "host:port", "[::1]:port" or ":port" (every interface) and returns the socket, or -1. The
 * error names the address and `setting`, so that the user knows what moves it. */
int listener_bind(const char *address, const char *setting, status *error);

/* Whether only this machine can reach `address`. */
bool listener_is_loopback(const char *address);

/* `fd` is non-blocking, has TCP_NODELAY, and is the callee's to close. */
typedef void listener_accept_fn(int fd, const struct sockaddr *peer, void *context);

/* Takes over a socket from listener_bind. Out of descriptors, it pauses and tries again. */
listener *listener_new(event_loop *loop, int fd, listener_accept_fn *on_accept, void *context);
void listener_free(listener *l);
