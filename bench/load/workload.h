/* What segue-load sends, and how it knows a right answer. */
#pragma once

#include "base/buf.h"

typedef struct {
    uint64_t status;
    str location;
    str body;
} answer;

typedef struct workload {
    /* Adds a request's line and its headers, and returns a ticket that is passed to `is_right`. */
    size_t (*add_request)(struct workload *self, buf *head, buf *body);
    bool (*is_right)(const struct workload *self, size_t ticket, const answer *given);
} workload;

/* `links` has a line "PATH TARGET" for each link. `order` is uniform, zipf or once. NULL if either
 * is wrong. In order "once", `most` is set to the number of links. */
workload *visits_new(str links, str order, size_t *most);

/* Creates of URLs that were never sent before: singly, or with `batch` in each request. */
workload *creates_new(const char *key, size_t batch);
