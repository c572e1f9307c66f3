/* What the names in a header mean, in the exports of Segue and of other shorteners. Pure. */
#pragma once

#include "cells/dates.h"
#include "import/records.h"

typedef enum {
    COLUMN_URL,
    COLUMN_CODE,
    COLUMN_SHORT_LINK,
    COLUMN_CUSTOM_LINK,
    COLUMN_DOMAIN,
    COLUMN_TITLE,
    COLUMN_TAGS,
    COLUMN_OWNER,
    COLUMN_EXTERNAL_ID,
    COLUMN_CREATED_AT,
    COLUMN_STARTS_AT,
    COLUMN_EXPIRES_AT,
    COLUMN_DISABLED,
    COLUMN_FORWARD_QUERY,
    COLUMN_REDIRECT,
    COLUMN_CLICKS,
    COLUMN_STATUS,
    COLUMN_KIND_COUNT,
} column_kind;

#define COLUMN_ABSENT SIZE_MAX

typedef struct {
    size_t index[COLUMN_KIND_COUNT]; /* Of each kind's cell. */
    size_t known;                    /* How many kinds are there. */
    const char *tag_separators;
    date_order usual_date_order; /* Of the product that writes this header. */
} columns;

/* Those of a plain list. */
columns columns_of_list(void);

/* `url_name`, if not NULL, is the name of the column of targets. */
columns columns_of_header(const record *header, const char *url_name);

static inline bool columns_have(const columns *layout, column_kind kind)
{
    return layout->index[kind] != COLUMN_ABSENT;
}

/* A row's cell of that kind, without its formula guard; empty if there is none. */
str columns_exact(const columns *layout, const record *row, column_kind kind);
/* The same, trimmed. */
str columns_value(const columns *layout, const record *row, column_kind kind);
