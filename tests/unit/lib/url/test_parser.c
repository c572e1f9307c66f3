#include "seeded.h"
#include "unit.h"
#include "url/parser.h"

TEST(urls_are_written_as_a_browser_writes_them)
{
    static const char *const cases[][2] = {
        {"HTTP://EXAMPLE.com:0080", "http://example.com/"},
        {"https:example.com", "https://example.com/"},
        {"https:\\\\example.com\\a\\b?c\\d", "https://example.com/a/b?c\\d"},
        {"http://example.com\\@example.org/", "http://example.com/@example.org/"},
        {"https://example.com/a/b/../%2E%2e/c/./d/..", "https://example.com/c/"},
        {"https://example.com/../..//.../x", "https://example.com//.../x"},
        {"https://example.com/%zz^{?'\"#`#", "https://example.com/%zz%5E%7B?%27%22#%60#"},
        {"https://example.com?#", "https://example.com/?#"},
        {"https://ex\tam\nple.com/", "https://example.com/"},
        {"https://a b:c:@d@example.com", "https://a%20b:c%3A%40d@example.com/"},
        {"https://:@example.com", "https://example.com/"},
        {"https://%65xample.com", "https://example.com/"},
        {"https://Faß.example", "https://xn--fa-hia.example/"},
        {"https://FAẞ.example", "https://xn--fa-hia.example/"},
        {"https://💩.example", "https://xn--ls8h.example/"},
        {"https://r3---sn.example", "https://r3---sn.example/"},
        {"https://ｅｘａｍｐｌｅ。com", "https://example.com/"},
        {"http://0x7f.1/", "http://127.0.0.1/"},
        {"http://０３００.０２５０.０.１./", "http://192.168.0.1/"},
        {"http://4294967295", "http://255.255.255.255/"},
        {"http://[0:0:1:0:0:0:A:0]:81", "http://[0:0:1::a:0]:81/"},
        {"http://[::ffff:1.2.3.4]", "http://[::ffff:102:304]/"},
        {"mailto:A B@example.com ?subject='é'", "mailto:A B@example.com%20?subject='%C3%A9'"},
        {"myapp://Open:443", "myapp://Open:443"},
        {"myapp:///a\\b", "myapp:///a\\b"},
        {"myapp:/a/..//b", "myapp:/.//b"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        buf out = {0};
        assert_null(url_parse(str_from(cases[i][0]), &out));
        assert_str_equal(buf_str(&out), cases[i][1]);
        buf_free(&out);
    }
}

TEST(a_refusal_names_its_cause_and_adds_nothing)
{
    static const char *const cases[][2] = {
        {"/relative", "scheme"},
        {"https://", "no host"},
        {"https://user@/", "no host"},
        {"myapp://:80/", "no host"},
        {"https://a b/", "character"},
        {"https://a／b.com/", "character"},
        {"https://a%2Fb.com/", "character"},
        {"https://%ff.com/", "international"},
        {"https://example.com:65536/", "port"},
        {"https://example.com:8o/", "port"},
        {"https://1.2.3.256/", "IPv4"},
        {"https://example.09/", "IPv4"},
        {"https://[::1/", "IPv6"},
        {"https://[1::2::3]/", "IPv6"},
        {"FILE:///etc/hosts", "file"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        buf out = {0};
        buf_add(&out, STR("kept"));
        const char *problem = url_parse(str_from(cases[i][0]), &out);
        if (!problem || !strstr(problem, cases[i][1])) {
            fail_msg("%s: %s", cases[i][0], problem ? problem : "accepted");
        }
        assert_str_equal(buf_str(&out), "kept");
        buf_free(&out);
    }
}

/* Quadratic work on any of these would outlast the test run. */
TEST(huge_input_takes_linear_time)
{
    static const char *const shapes[][2] = {
        {"https://example.com/", "a/../"},
        {"https://example.com/", "../"},
        {"https://", "@"},
        {"https://", "1."},
        {"https://a", "\u0301\u0316"},
        {"https://[", ":"},
    };
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        buf input = {0};
        buf out = {0};
        buf_add(&input, str_from(shapes[i][0]));
        while (input.len < 4 * MIB) {
            buf_add(&input, str_from(shapes[i][1]));
        }
        bool parsed = !url_parse(buf_str(&input), &out);
        assert_str_equal(buf_str(&out), parsed ? "https://example.com/" : "");
        assert_int_equal(parsed, i < 2);
        buf_free(&input);
        buf_free(&out);
    }
}

TEST(what_is_written_is_printable_and_reads_back_the_same)
{
    static const char *const starts[] = {"https://", "http:", "myapp://", "myapp:", "myapp:/"};
    static const char *const pieces[] = {
        "example", "COM", ".",    "..",  "/",  "//",   "\\",   "?",    "#",
        "@",       ":",   "80",   "0x1", "%",  "%2e",  "%41",  " ",    "\t",
        "é",       "。",  "🙂", "'",   "\"", "\x01", "\x7f", "xn--", "[::1]",
    };
    seeded random = {{1, 2, 3}};
    buf input = {0};
    buf once = {0};
    buf twice = {0};
    size_t accepted = 0;
    for (size_t round = 0; round < 100000; round++) {
        input.len = once.len = twice.len = 0;
        buf_add(&input, str_from(starts[round % COUNT_OF(starts)]));
        seeded_add_pieces(&random, pieces, COUNT_OF(pieces), 12, &input);
        if (url_parse(buf_str(&input), &once)) {
            continue;
        }
        accepted++;
        for (size_t i = 0; i < once.len; i++) {
            assert_in_range(once.data[i], ' ', '~');
        }
        assert_null(url_parse(buf_str(&once), &twice));
        assert_str_equal(buf_str(&twice), buf_cstr(&once));
    }
    assert_in_range(accepted, 50000, 90000);
    buf_free(&input);
    buf_free(&once);
    buf_free(&twice);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(urls_are_written_as_a_browser_writes_them),
        cmocka_unit_test(a_refusal_names_its_cause_and_adds_nothing),
        cmocka_unit_test(huge_input_takes_linear_time),
        cmocka_unit_test(what_is_written_is_printable_and_reads_back_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
