/* Redis's wire format. */
#pragma once

#include <hiredis/hiredis.h>

#include "base/buf.h"

#define REDIS_MAX_REPLY (16 * MIB)

void redis_command_format(buf *out, const str *arguments, size_t count);

/* Finds the replies in a stream. Nearly all are one string or none, and those are read where they
 * lie, with no allocation; hiredis reads the rest. A zeroed reply_reader is ready. */
typedef struct {
    redisReader *hiredis;
    size_t hiredis_bytes; /* Given to it since it last finished a reply. */
    bool hiredis_has_more;
} reply_reader;

/* Returns NULL to go on, or why to stop. `reply` is not valid after the return. */
typedef const char *reply_handler(const redisReply *reply, void *context);

/* Handles each whole reply, and leaves in `input` what the next call must see again. Returns NULL,
 * or why the stream cannot go on. */
const char *redis_reply_reader_drain(reply_reader *reader, buf *input, reply_handler *handle,
                                     void *context);

/* Releases what it holds and leaves it ready for a new stream. */
void redis_reply_reader_reset(reply_reader *reader);

/* The text of a string, status or error; otherwise empty. Takes NULL. */
str redis_reply_text(const redisReply *reply);
/* An array's element, or NULL. Takes NULL. */
const redisReply *redis_reply_element(const redisReply *reply, size_t index);
/* Whether it is an error whose first word is `kind`. Takes NULL. */
bool redis_reply_is_error(const redisReply *reply, const char *kind);
