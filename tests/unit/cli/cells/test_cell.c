#include "cells/cell.h"
#include "unit.h"

TEST(a_cell_is_quoted_and_guarded_only_where_it_must_be)
{
    static const char *const cases[][2] = {
        {"plain", "plain,"},    {"", ","},
        {"'Tis", "'Tis,"},      {"a,b", "\"a,b\","},
        {" a", "\" a\","},      {"say \"hi\"", "\"say \"\"hi\"\"\","},
        {"=1+1", "'=1+1,"},     {"+1", "'+1,"},
        {"-1", "'-1,"},         {"@a", "'@a,"},
        {"'=1", "''=1,"},       {" =1", "\"' =1\","},
        {"\t=1", "\"'\t=1\","}, {"a;=1", "\"a;=1\","},
    };
    buf out = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        out.len = 0;
        cell_write(&out, str_from(cases[i][0]), ',');
        assert_str_equal(buf_str(&out), cases[i][1]);
    }
    buf_free(&out);
}

TEST(only_an_apostrophe_that_guards_is_removed)
{
    assert_str_equal(cell_unguard(STR("'=1")), "=1");
    assert_str_equal(cell_unguard(STR("''=1")), "'=1");
    assert_str_equal(cell_unguard(STR("'Tis")), "'Tis");
    assert_str_equal(cell_unguard(STR("'")), "'");
    assert_str_equal(cell_unguard(STR("=1")), "=1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cell_is_quoted_and_guarded_only_where_it_must_be),
        cmocka_unit_test(only_an_apostrophe_that_guards_is_removed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
