/* The shape that MySQL's and Redis's URLs share:
 *
 *     scheme://[user[:password]@]host[:port][,host[:port]...][/path][?query]
 */
#pragma once

#include "base/arena.h"
#include "base/status.h"
#include "net/address.h"

#define SERVER_URL_MAX_HOSTS 32

typedef struct {
    const char *user; /* These two are percent-decoded, and "" if absent. */
    const char *password;
    net_address *hosts;
    size_t host_count; /* At least 1. */
    str path;          /* Without its first slash. These two are as written. */
    str query;
} server_url;

/* Reads what follows "scheme://" into `memory`. An error names `setting`, and quotes nothing: in a
 * malformed URL any part may be the password. */
bool server_url_parse(str rest, uint16_t default_port, const char *setting, arena *memory,
                      server_url *url, status *error);

/* Percent-decodes a part into `memory`. NULL if it holds a NUL. */
const char *server_url_decode(str part, arena *memory);

/* Fills in `error` with "SETTING PROBLEM", and is false. */
static inline bool server_url_refuse(status *error, const char *setting, const char *problem)
{
    return status_invalid(error, "invalid_setting", setting, "%s %s", setting, problem);
}
