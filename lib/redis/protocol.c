#include "redis/protocol.h"

#define LINE_END STR("\r\n")
#define MAX_LENGTH_DIGITS 9

static const char too_large[] = "a reply is larger than 16 MiB";

static void add_header(buf *out, char type, size_t number)
{
    buf_add_char(out, type);
    if (number >= 10) {
        buf_add_u64(out, number / 10);
    }
    buf_add(out, (str){(char[]){(char)('0' + number % 10), '\r', '\n'}, 3});
}

void redis_command_format(buf *out, const str *arguments, size_t count)
{
    add_header(out, '*', count);
    for (size_t i = 0; i < count; i++) {
        add_header(out, '$', arguments[i].len);
        buf_add(out, arguments[i]);
        buf_add(out, LINE_END);
    }
}

typedef enum {
    SCAN_FOUND,
    SCAN_PARTIAL,
    SCAN_TOO_LARGE,
    SCAN_OTHER, /* For hiredis, whether it is well formed or not. */
} scan_outcome;

static scan_outcome scan_string(str *rest, redisReply *reply)
{
    size_t length = 0;
    size_t at = 1;
    for (; at < rest->len && at <= MAX_LENGTH_DIGITS && ascii_is_digit(rest->data[at]); at++) {
        length = length * 10 + (size_t)(rest->data[at] - '0');
    }
    str body = str_skip(*rest, at);
    if (length > REDIS_MAX_REPLY) {
        return SCAN_TOO_LARGE;
    }
    if (body.len < LINE_END.len) {
        return SCAN_PARTIAL;
    }
    if (at == 1 || !str_take_prefix(&body, LINE_END)) {
        return SCAN_OTHER;
    }
    if (body.len < length + LINE_END.len) {
        return SCAN_PARTIAL;
    }
    *reply = (redisReply){.type = REDIS_REPLY_STRING, .str = (char *)body.data, .len = length};
    reply->str[length] = '\0';
    *rest = str_skip(body, length + LINE_END.len);
    return SCAN_FOUND;
}

/* `rest` is not empty, and lies in memory that may be written. */
static scan_outcome scan_common_reply(str *rest, redisReply *reply)
{
    if (str_take_prefix(rest, STR("$-1\r\n"))) {
        *reply = (redisReply){.type = REDIS_REPLY_NIL};
        return SCAN_FOUND;
    }
    if (str_take_prefix(rest, STR("+OK\r\n"))) {
        *reply = (redisReply){.type = REDIS_REPLY_STATUS, .str = "OK", .len = strlen("OK")};
        return SCAN_FOUND;
    }
    return rest->data[0] == '$' ? scan_string(rest, reply) : SCAN_OTHER;
}

static const char *drain_with_hiredis(reply_reader *reader, str bytes, reply_handler *handle,
                                      void *context)
{
    if (!reader->hiredis) {
        reader->hiredis = redisReaderCreate();
        CHECK(reader->hiredis != NULL);
    }
    redisReader *hiredis = reader->hiredis;
    redisReaderFeed(hiredis, bytes.data, bytes.len);
    reader->hiredis_bytes += bytes.len;
    do {
        void *reply = NULL;
        if (redisReaderGetReply(hiredis, &reply) != REDIS_OK) {
            return "the answer is not in Redis's protocol";
        }
        if (!reply) {
            reader->hiredis_has_more = true;
            return reader->hiredis_bytes > REDIS_MAX_REPLY ? too_large : NULL;
        }
        const char *problem = handle(reply, context);
        freeReplyObject(reply);
        if (problem) {
            return problem;
        }
        reader->hiredis_bytes = hiredis->len - hiredis->pos;
    } while (reader->hiredis_bytes);
    reader->hiredis_has_more = false;
    return NULL;
}

const char *redis_reply_reader_drain(reply_reader *reader, buf *input, reply_handler *handle,
                                     void *context)
{
    str rest = buf_str(input);
    const char *problem = NULL;
    while (rest.len && !problem) {
        redisReply reply;
        switch (reader->hiredis_has_more ? SCAN_OTHER : scan_common_reply(&rest, &reply)) {
        case SCAN_FOUND:
            problem = handle(&reply, context);
            break;
        case SCAN_PARTIAL:
            memmove(input->data, rest.data, rest.len);
            input->len = rest.len;
            return NULL;
        case SCAN_TOO_LARGE:
            problem = too_large;
            break;
        case SCAN_OTHER:
            problem = drain_with_hiredis(reader, rest, handle, context);
            rest = STR_EMPTY;
            break;
        }
    }
    input->len = 0;
    return problem;
}

void redis_reply_reader_reset(reply_reader *reader)
{
    if (reader->hiredis) {
        redisReaderFree(reader->hiredis);
    }
    *reader = (reply_reader){0};
}

str redis_reply_text(const redisReply *reply)
{
    return reply && reply->str ? (str){reply->str, reply->len} : STR_EMPTY;
}

const redisReply *redis_reply_element(const redisReply *reply, size_t index)
{
    bool has_it = reply && reply->type == REDIS_REPLY_ARRAY && index < reply->elements;
    return has_it ? reply->element[index] : NULL;
}

bool redis_reply_is_error(const redisReply *reply, const char *kind)
{
    if (!reply || reply->type != REDIS_REPLY_ERROR) {
        return false;
    }
    str text = redis_reply_text(reply);
    return str_is(str_head(text, str_find_char(text, ' ')), kind);
}
