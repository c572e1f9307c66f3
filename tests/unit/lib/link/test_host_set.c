#include "unit.h"

#include "base/buf.h"
#include "link/host_set.h"

TEST(a_host_is_blocked_with_its_subdomains_and_nothing_else)
{
    static const struct {
        const char *url;
        bool blocked;
    } cases[] = {
        {"https://bad.example/", true},      {"https://a.b.bad.example:8443/x", true},
        {"https://bad.example./", true},     {"myapp://BAD.example/", true},
        {"http://192.0.2.1/", true},         {"https://notbad.example/", false},
        {"https://bad.example.org/", false}, {"https://good.example/bad.example", false},
        {"mailto:someone", false},
    };
    host_set *set = host_set_new(STR("192.0.2.1\nbad.example\n"));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(host_set_blocks(set, str_from(cases[i].url)), cases[i].blocked);
    }
    host_set_release(set);
}

TEST(a_very_long_subdomain_does_not_get_past)
{
    host_set *set = host_set_new(STR("bad.example\n"));
    buf url = {0};
    buf_printf(&url, "https://%0400d.bad.example/", 0);
    assert_true(host_set_blocks(set, buf_str(&url)));
    buf_free(&url);
    host_set_release(set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_is_blocked_with_its_subdomains_and_nothing_else),
        cmocka_unit_test(a_very_long_subdomain_does_not_get_past),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
