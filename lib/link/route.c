#include "link/route.h"

#include "url/target.h"

const char *const redirect_kind_names[REDIRECT_KIND_COUNT] = {
    [REDIRECT_302] = "302", [REDIRECT_301] = "301",   [REDIRECT_307] = "307",
    [REDIRECT_308] = "308", [REDIRECT_PAGE] = "page",
};

void route_state_error(route_state state, status *error)
{
    static const struct {
        const char *reason;
        const char *message;
    } errors[] = {
        [ROUTE_UNKNOWN] = {"unknown_code", "there is no such link"},
        [ROUTE_EXPIRED] = {"expired", "the link has expired"},
        [ROUTE_DISABLED] = {"disabled", "the link is disabled"},
        [ROUTE_DELETED] = {"deleted", "the link was deleted"},
        [ROUTE_BLOCKED] = {"blocked", "the link leads to a blocked host"},
    };
    CHECK(state != ROUTE_LIVE);
    status_set(error, STATUS_NOT_FOUND, errors[state].reason, "", "%s", errors[state].message);
}

bool route_is_servable(const link_route *route)
{
    uint8_t unprintable = 0;
    for (size_t i = 0; i < route->url.len; i++) {
        unprintable |= (uint8_t)(route->url.data[i] - ' ') > '~' - ' ';
    }
    return !unprintable && route->url.len <= TARGET_MAX_BYTES && (route->url.len || route->deleted);
}
