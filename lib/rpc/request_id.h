/* The name by which a request is found in logs. One thread at a time. */
#pragma once

#include <uuid/uuid.h>

#include "base/str.h"

#define REQUEST_ID_MAX_LENGTH 128

typedef struct {
    char text[REQUEST_ID_MAX_LENGTH + 1];
} request_id;

/* A zeroed source is ready. */
typedef struct {
    uuid_t last;
} request_id_source;

/* Keeps `given` if it is short and safe in any header or log, and otherwise makes a UUID. */
void request_id_choose(request_id_source *source, str given, request_id *id);
