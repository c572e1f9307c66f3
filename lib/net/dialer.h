/* Opens a TCP connection without blocking the event loop. A name is resolved anew each time, by the
 * system's resolver (so /etc/hosts and search domains apply), and its addresses are tried in turn.
 */
#pragma once

#include "net/address.h"
#include "runtime/loop.h"

typedef struct dialer dialer;

/* `fd` is non-blocking, has TCP_NODELAY, and is the callee's to close; or it is -1, and `problem`
 * says why. The dialer is gone by then. */
typedef void dialer_done_fn(int fd, const char *problem, void *context);

/* `on_done` runs once, and not before this returns. `timeout` is for each of the name's addresses;
 * the look-up has the resolver's own. */
dialer *dialer_start(event_loop *loop, const net_address *address, int64_t timeout,
                     dialer_done_fn *on_done, void *context);

/* Releases a dialer that has not called back, and then it never does. Takes NULL. */
void dialer_cancel(dialer *d);
