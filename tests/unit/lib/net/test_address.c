#include "unit.h"

#include "net/address.h"

TEST(hosts_and_ports_are_read)
{
    static const char *const cases[][3] = {
        {"db.example:1", "db.example", "db.example:1"},
        {"10.0.0.1", "10.0.0.1", "10.0.0.1:80"},
        {"[::1]:65535", "::1", "[::1]:65535"},
        {"[fe80::1%eth0]", "fe80::1%eth0", "[fe80::1%eth0]:80"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        net_address address;
        assert_true(address_parse(str_from(cases[i][0]), 80, &address));
        assert_string_equal(address.host, cases[i][1]);
        assert_string_equal(address.text, cases[i][2]);
    }
}

TEST(anything_else_is_refused)
{
    static const char *const cases[] = {"",    "a",     ":1",      "a:",     "a:0",  "a:65536",
                                        "a:x", "::1:1", "[::1:80", "[::1]1", "[]:1", "a b:1"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(address_parse(str_from(cases[i]), 0, &(net_address){0}));
    }
    char host[ADDRESS_HOST_SIZE];
    memset(host, 'a', sizeof host);
    assert_true(address_make((str){host, sizeof host - 1}, 1, &(net_address){0}));
    assert_false(address_make((str){host, sizeof host}, 1, &(net_address){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hosts_and_ports_are_read),
        cmocka_unit_test(anything_else_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
