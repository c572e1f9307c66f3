/* The short links by which a row was known at the old shortener. Pure. */
#pragma once

#include "base/arena.h"
#include "import/columns.h"

#define ROW_MOST_NAMES 16
/* Stands for a blank in a column of domains. */
#define DEFAULT_DOMAIN "default"

typedef struct {
    str domain;     /* In lower case; empty if the file does not say. */
    str code;       /* Empty if the row leaves it to Segue. */
    bool is_broken; /* A short link without a code, or one too many. */
} link_name;

/* Fills in at least one name and returns how many. Short links under `base_url` lose its path. */
size_t names_of_row(const columns *layout, const record *row, str base_url, arena *memory,
                    link_name names[ROW_MOST_NAMES]);

/* The domain of a short link, or of a bare domain. */
str names_domain(str link, arena *memory);
