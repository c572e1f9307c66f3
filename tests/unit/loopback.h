/* A socket on a free port of 127.0.0.1, for tests that play a server. */
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include "base/core.h"

/* Connections are refused until the caller listens on it. */
static inline int loopback_bind(uint16_t *port)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(bind(fd, (struct sockaddr *)&address, size) == 0);
    CHECK(getsockname(fd, (struct sockaddr *)&address, &size) == 0);
    *port = ntohs(address.sin_port);
    return fd;
}
