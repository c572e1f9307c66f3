#include "unit.h"
#include "url/base_url.h"

TEST(a_short_link_is_the_prefix_and_the_escaped_code)
{
    base_url base;
    status error = {0};
    buf link = {0};
    assert_true(base_url_parse(&base, "HTTPS://S.example.org:443/t", &error));
    assert_str_equal(base.path, "/t/");
    base_url_add_link(&base, STR("docs/café"), &link);
    assert_str_equal(buf_str(&link), "https://s.example.org/t/docs/caf%C3%A9");
    buf_free(&link);
    base_url_free(&base);
}

TEST(a_bad_prefix_names_the_setting)
{
    static const char *const bad[] = {
        "",
        "s.example.org",
        "ftp://a.org/",
        "https://u@a.org/",
        "https://a.org/?",
        "https://a.org/#x",
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        base_url base;
        status error = {0};
        assert_false(base_url_parse(&base, bad[i], &error));
        assert_string_equal(error.field, "base-url");
    }
}

TEST(only_urls_under_the_prefix_are_short_links)
{
    static const char *const cases[][3] = {
        {"https://s.org/", "https://s.org/a/b?c#d", "a/b?c"},
        {"https://s.org/", "https://s.org/", ""},
        {"https://s.org/", "http://s.org./a", "a"},
        {"https://s.org/", "http://s.org:443/a", "a"},
        {"https://s.org/", "https://s.org:8443/a", NULL},
        {"https://s.org/", "https://www.s.org/a", NULL},
        {"https://s.org/", "https://s.org.example/a", NULL},
        {"https://s.org/", "myapp://s.org/a", NULL},
        {"http://s.org:8080/", "https://s.org:8080/a", "a"},
        {"http://s.org:8080/", "http://s.org/a", NULL},
        {"https://s.org/t/", "https://s.org/t/a", "a"},
        {"https://s.org/t/", "https://s.org/team", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        base_url base;
        status error = {0};
        str rest = STR_EMPTY;
        assert_true(base_url_parse(&base, cases[i][0], &error));
        assert_int_equal(base_url_holds(&base, str_from(cases[i][1]), &rest), cases[i][2] != NULL);
        assert_str_equal(rest, cases[i][2] ? cases[i][2] : "");
        base_url_free(&base);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_link_is_the_prefix_and_the_escaped_code),
        cmocka_unit_test(a_bad_prefix_names_the_setting),
        cmocka_unit_test(only_urls_under_the_prefix_are_short_links),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
