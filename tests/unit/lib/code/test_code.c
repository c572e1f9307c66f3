#include "base/escape.h"
#include "code/code.h"
#include "seeded.h"
#include "unit.h"

static void assert_visit_finds(str path, const char *expected, bool expected_preview)
{
    code_text code;
    bool preview = false;
    if (!code_from_path(path, &code, &preview)) {
        fail_msg("no code in %.*s", STR_ARG(path));
    }
    assert_str_equal(code_str(&code), expected);
    assert_int_equal(preview, expected_preview);
}

TEST(only_an_admin_may_use_dots_slashes_and_other_scripts)
{
    static const struct {
        const char *alias;
        bool for_anyone;
        bool for_admin;
    } cases[] = {
        {"Spring_sale-2", true, true}, {"API", true, true},       {"apis", true, true},
        {"v1.2", false, true},         {"docs/api", false, true}, {"café", false, true},
        {"हिन्दी", false, true},        {".well", false, true},    {"", false, false},
        {"a b", false, false},         {"a+", false, false},      {"a%41", false, false},
        {"a.", false, false},          {"a/", false, false},      {"/a", false, false},
        {"a//b", false, false},        {"a/../b", false, false},  {"中。文", false, false},
        {"a\xff", false, false},       {"api", false, false},     {"api/v1", false, false},
        {"healthz", false, false},     {"readyz", false, false},  {"metrics", false, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        status error = {0};
        str alias = str_from(cases[i].alias);
        if (code_check_alias(alias, false, &error) != cases[i].for_anyone ||
            code_check_alias(alias, true, &error) != cases[i].for_admin) {
            fail_msg("wrong verdict on \"%s\"", cases[i].alias);
        }
        assert_string_equal(error.field, cases[i].for_anyone ? "" : "alias");
    }
}

TEST(a_code_has_at_most_64_characters_of_any_width)
{
    static const char *const letters[] = {"a", "𠀀"};
    for (size_t i = 0; i < COUNT_OF(letters); i++) {
        buf alias = {0};
        buf path = {0};
        status error = {0};
        for (size_t count = 0; count < CODE_MAX_CHARACTERS; count++) {
            buf_add(&alias, str_from(letters[i]));
        }
        assert_true(code_check_alias(buf_str(&alias), true, &error));
        buf_printf(&path, "%s.../", buf_cstr(&alias));
        assert_visit_finds(buf_str(&path), buf_cstr(&alias), false);

        buf_add_char(&alias, 'a');
        assert_false(code_check_alias(buf_str(&alias), true, &error));
        assert_false(code_from_path(buf_str(&alias), &(code_text){0}, &(bool){false}));
        buf_free(&alias);
        buf_free(&path);
    }
}

TEST(a_path_that_no_link_could_have_is_no_code)
{
    static const char *const paths[] = {
        "",      "/",       "+",      "...",    "。a",        "aB3x%20",   "aB3x%00",
        "aB3x%", "aB3x%ff", "aB3x,y", "aB3x+y", "aB3x%E3%80", "aB3x%252E",
    };
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (code_from_path(str_from(paths[i]), &(code_text){0}, &(bool){false})) {
            fail_msg("found a code in \"%s\"", paths[i]);
        }
    }
    assert_visit_finds(STR("aB3x.php"), "aB3x.php", false);
    assert_visit_finds(STR("%61B3x-_"), "aB3x-_", false);
}

TEST(every_alias_is_found_behind_every_tail_raw_or_escaped)
{
    static const char *const pieces[] = {"a", "Z", "7", "-", "_", ".", "/", "é", "中", "𠀀"};
    static const char *const tails[] = {
        "",           "/", ".",  "),",      "!?", "\">", "...", "。",  "，请查收",
        "）。x/y.z+", "”", "～", "\u3000a", "+",  "+.",  "/+",  "+。",
    };
    seeded random = {{4, 5, 6}};
    buf alias = {0};
    buf raw = {0};
    buf escaped = {0};
    size_t accepted = 0;
    for (size_t round = 0; round < 5000; round++) {
        alias.len = 0;
        seeded_add_pieces(&random, pieces, COUNT_OF(pieces), CODE_MAX_CHARACTERS, &alias);
        if (!code_check_alias(buf_str(&alias), true, &(status){0})) {
            continue;
        }
        const char *tail = tails[accepted++ % COUNT_OF(tails)];
        bool preview = tail[0] == '+' || strcmp(tail, "/+") == 0;
        raw.len = escaped.len = 0;
        buf_printf(&raw, "%s%s", buf_cstr(&alias), tail);
        escape_percent(&escaped, buf_str(&raw), "");
        assert_visit_finds(buf_str(&raw), buf_cstr(&alias), preview);
        assert_visit_finds(buf_str(&escaped), buf_cstr(&alias), preview);
    }
    assert_true(accepted > 2000);
    buf_free(&alias);
    buf_free(&raw);
    buf_free(&escaped);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_an_admin_may_use_dots_slashes_and_other_scripts),
        cmocka_unit_test(a_code_has_at_most_64_characters_of_any_width),
        cmocka_unit_test(a_path_that_no_link_could_have_is_no_code),
        cmocka_unit_test(every_alias_is_found_behind_every_tail_raw_or_escaped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
