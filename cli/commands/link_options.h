/* The options that describe a link, which `shorten` and `edit` share. */
#pragma once

#include "cells/values.h"
#include "command.h"
#include "google/protobuf/timestamp.pb-c.h"

extern const option link_options[];

/* What was not given is empty, NULL or false. */
typedef struct {
    char *title;
    tag_list tags;
    Google__Protobuf__Timestamp *starts_at, *expires_at;
    bool has_ttl;
    uint64_t ttl_seconds;
    char *redirect;
} link_choices;

bool link_options_read(invocation *call, link_choices *choices, status *error);

/* An option's value for a request, or "". */
char *option_field(const invocation *call, const char *name);

/* The values of an option that may be repeated, without the empty ones. */
tag_list option_list(invocation *call, const char *name);

/* Reads a time in any spelling that is not ambiguous. It is 0 if not given, or "never". */
bool option_moment(const invocation *call, const char *name, int64_t *moment, status *error);
