#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/utf8.h"

#define DEFAULT_RETRY_AFTER_MS 1000

const char *const status_code_names[] = {
    [STATUS_OK] = "ok",
    [STATUS_CANCELLED] = "cancelled",
    [STATUS_UNKNOWN] = "unknown",
    [STATUS_INVALID_ARGUMENT] = "invalid_argument",
    [STATUS_DEADLINE_EXCEEDED] = "deadline_exceeded",
    [STATUS_NOT_FOUND] = "not_found",
    [STATUS_ALREADY_EXISTS] = "already_exists",
    [STATUS_PERMISSION_DENIED] = "permission_denied",
    [STATUS_RESOURCE_EXHAUSTED] = "resource_exhausted",
    [STATUS_FAILED_PRECONDITION] = "failed_precondition",
    [STATUS_ABORTED] = "aborted",
    [STATUS_OUT_OF_RANGE] = "out_of_range",
    [STATUS_UNIMPLEMENTED] = "unimplemented",
    [STATUS_INTERNAL] = "internal",
    [STATUS_UNAVAILABLE] = "unavailable",
    [STATUS_DATA_LOSS] = "data_loss",
    [STATUS_UNAUTHENTICATED] = "unauthenticated",
    [STATUS_CODE_COUNT] = NULL,
};

void status_set(status *s, status_code code, const char *reason, const char *field,
                const char *format, ...)
{
    /* Built aside, because the arguments may point into `s`. */
    status made = {.code = code};
    if (code == STATUS_UNAVAILABLE || code == STATUS_RESOURCE_EXHAUSTED) {
        made.retry_after_ms = DEFAULT_RETRY_AFTER_MS;
    }
    snprintf(made.reason, sizeof made.reason, "%s", reason);
    snprintf(made.field, sizeof made.field, "%s", field);

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.message, sizeof made.message, format, arguments);
    va_end(arguments);

    utf8_repair(made.field, strlen(made.field));
    utf8_repair(made.message, strlen(made.message));
    *s = made;
}

int status_http_code(status_code code)
{
    switch (code) {
    case STATUS_OK:
        return 200;
    case STATUS_INVALID_ARGUMENT:
    case STATUS_FAILED_PRECONDITION:
    case STATUS_OUT_OF_RANGE:
        return 400;
    case STATUS_UNAUTHENTICATED:
        return 401;
    case STATUS_PERMISSION_DENIED:
        return 403;
    case STATUS_NOT_FOUND:
        return 404;
    case STATUS_ALREADY_EXISTS:
    case STATUS_ABORTED:
        return 409;
    case STATUS_RESOURCE_EXHAUSTED:
        return 429;
    case STATUS_CANCELLED:
        return 499;
    case STATUS_UNIMPLEMENTED:
        return 501;
    case STATUS_UNAVAILABLE:
        return 503;
    case STATUS_DEADLINE_EXCEEDED:
        return 504;
    default:
        return 500;
    }
}
