/* The bytes of an answer. Pure. */
#pragma once

#include <time.h>

#include "base/buf.h"
#include "http/server.h"

#define HTTP_JSON_TYPE "application/json"

/* The Date line of one second, kept from answer to answer. Start it zeroed. */
typedef struct {
    time_t second;
    size_t len;
    char line[64];
} http_date;

typedef enum {
    HTTP_KEEP_OPEN,
    HTTP_KEEP_OPEN_AND_SAY_SO, /* For HTTP/1.0. */
    HTTP_CLOSE,
} http_persistence;

/* Adds the status line, the headers and the empty line. */
void http_add_head(buf *out, const http_response *response, http_persistence persistence,
                   http_date *date, time_t now);

/* Adds the API's {"error":{...}} body. */
void http_add_error_json(buf *out, const status *error);
