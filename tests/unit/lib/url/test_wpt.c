/* The parser against the URL data of web-platform-tests (url/resources), which is not part of this
 * project: SEGUE_WPT_DIR names the folder that holds urltestdata.json and toascii.json. */
#include <jansson.h>
#include <stdlib.h>

#include "unit.h"
#include "url/parser.h"

/* Cases of toascii.json that we refuse, because Debian 12's ICU has an older mapping table. */
static const struct {
    const char *input;
    const char *reason;
} known_differences[] = {
    {"look\u180eout.net", "ICU 72 disallows U+180E, which the standard now ignores"},
    {"look\u206bout.net", "ICU 72 disallows U+206B, which the standard now ignores"},
    {"\u04c0.com", "ICU 72 disallows U+04C0, which the standard now maps to lower case"},
    {"\u2183.com", "ICU 72 disallows U+2183, which the standard now maps to lower case"},
    {"\U0002f868.com", "ICU 72 disallows U+2F868, which the standard now maps to U+36FC"},
};

/* JSON can spell half a surrogate pair, which jansson refuses. Browsers make U+FFFD of one. */
static void replace_lone_surrogates(char *text)
{
    for (char *escape = text; (escape = strchr(escape, '\\')); escape += 2) {
        if (strncasecmp(escape, "\\ud", 3) != 0 || escape[3] < '8') {
            continue;
        }
        bool is_high = ascii_lower(escape[3]) < 'c';
        if (is_high && strncasecmp(escape + 6, "\\ud", 3) == 0 && ascii_lower(escape[9]) >= 'c') {
            escape += 6;
        } else {
            memmove(escape + 2, "fffd", 4);
        }
    }
}

static json_t *load(const char *name)
{
    const char *folder = getenv("SEGUE_WPT_DIR");
    if (!folder || !*folder) {
        print_message("skipped: SEGUE_WPT_DIR does not name the folder of %s\n", name);
        skip();
    }
    buf path = {0};
    buf text = {0};
    buf_printf(&path, "%s/%s", folder, name);
    assert_true(buf_add_file(&text, buf_cstr(&path), 16 * MIB));
    buf_cstr(&text);
    replace_lone_surrogates(text.data);
    json_t *cases = json_loads(text.data, JSON_ALLOW_NUL, NULL);
    assert_non_null(cases);
    buf_free(&path);
    buf_free(&text);
    return cases;
}

static str field(const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    return (str){json_string_value(value), json_string_length(value)};
}

/* An empty `expected` stands for a refusal. */
static bool parses_as(str input, str expected)
{
    buf actual = {0};
    url_parse(input, &actual);
    bool same = str_equal(buf_str(&actual), expected);
    if (!same) {
        print_message("%.*s gives \"%s\", not \"%.*s\"\n", STR_ARG(input), buf_cstr(&actual),
                      STR_ARG(expected));
    }
    buf_free(&actual);
    return same;
}

TEST(every_url_without_a_base_is_parsed_as_the_standard_says)
{
    json_t *cases = load("urltestdata.json");
    size_t tried = 0;
    size_t wrong = 0;
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *c = json_array_get(cases, i);
        if (json_is_null(json_object_get(c, "base")) && !str_is(field(c, "protocol"), "file:")) {
            tried++;
            wrong += !parses_as(field(c, "input"), field(c, "href"));
        }
    }
    json_decref(cases);
    print_message("%zu of %zu URLs are right\n", tried - wrong, tried);
    assert_true(tried > 0);
    assert_int_equal(wrong, 0);
}

static const char *reason_to_differ(str input)
{
    for (size_t i = 0; i < COUNT_OF(known_differences); i++) {
        if (str_is(input, known_differences[i].input)) {
            return known_differences[i].reason;
        }
    }
    return NULL;
}

static bool host_parses_as(str input, str expected)
{
    buf url = {0};
    buf href = {0};
    buf_printf(&url, "https://%.*s/x", STR_ARG(input));
    if (expected.len > 0) {
        buf_printf(&href, "https://%.*s/x", STR_ARG(expected));
    }
    bool same = parses_as(buf_str(&url), buf_str(&href));
    buf_free(&url);
    buf_free(&href);
    return same;
}

TEST(international_hosts_differ_only_where_we_know_why)
{
    json_t *cases = load("toascii.json");
    size_t tried = 0;
    size_t different = 0;
    size_t unexplained = 0;
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *c = json_array_get(cases, i);
        tried += json_is_object(c);
        if (json_is_object(c) && !host_parses_as(field(c, "input"), field(c, "output"))) {
            const char *reason = reason_to_differ(field(c, "input"));
            print_message("    %s\n", reason ? reason : "for no known reason");
            different++;
            unexplained += !reason;
        }
    }
    json_decref(cases);
    print_message("%zu of %zu hosts are right\n", tried - different, tried);
    assert_true(tried > 0);
    assert_int_equal(unexplained, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_url_without_a_base_is_parsed_as_the_standard_says),
        cmocka_unit_test(international_hosts_differ_only_where_we_know_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
