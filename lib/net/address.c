#include "net/address.h"

#include <stdio.h>

static bool is_host(str host)
{
    for (size_t i = 0; i < host.len; i++) {
        char c = host.data[i];
        if (!ascii_is_letter(c) && !ascii_is_digit(c) &&
            str_find_char(STR("-_.:%"), c) == STR_NOT_FOUND) {
            return false;
        }
    }
    return host.len > 0 && host.len < ADDRESS_HOST_SIZE;
}

bool address_make(str host, uint64_t port, net_address *address)
{
    if (!is_host(host) || port == 0 || port > UINT16_MAX) {
        return false;
    }
    bool is_ipv6 = str_find_char(host, ':') != STR_NOT_FOUND;
    snprintf(address->host, sizeof address->host, "%.*s", STR_ARG(host));
    snprintf(address->text, sizeof address->text, is_ipv6 ? "[%.*s]:%u" : "%.*s:%u", STR_ARG(host),
             (unsigned)port);
    address->port = (uint16_t)port;
    return true;
}

bool address_parse(str text, uint16_t default_port, net_address *address)
{
    str host;
    str rest;
    if (str_take_prefix(&text, STR("["))) {
        if (!str_cut(text, ']', &host, &rest)) {
            return false;
        }
    } else {
        host = str_head(text, str_find_char(text, ':'));
        rest = str_skip(text, host.len);
    }
    uint64_t port = default_port;
    if (rest.len && !(str_take_prefix(&rest, STR(":")) && str_to_u64(rest, &port))) {
        return false;
    }
    return address_make(host, port, address);
}
