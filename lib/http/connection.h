/* What server.c and connection.c share. Not for other modules. */
#pragma once

#include <sys/queue.h>

#include "http/reader.h"
#include "net/listener.h"

#define HTTP_SPARE_READERS 128

typedef struct http_connection http_connection;

struct http_server {
    event_loop *loop;
    http_server_config config;
    listener *listener; /* NULL once draining. */
    timer *sweep;
    int64_t drain_began;

    LIST_HEAD(, http_connection) connections;
    atomic_size_t own_connection_count; /* Unless the config names a shared one. */
    size_t buffered;                    /* Bytes that connections hold between events. */

    http_reader *spare_readers[HTTP_SPARE_READERS];
    size_t spare_count;
    buf head; /* Of the answer being sent. */
    http_date date;
};

http_reader *http_server_lend_reader(http_server *server);
void http_server_return_reader(http_server *server, http_reader *reader);

/* A listener_accept_fn. */
void http_connection_open(int fd, const struct sockaddr *peer, void *context);

/* Ends the connections whose time is up. */
void http_connections_sweep(http_server *server);
void http_connections_close(http_server *server);
