#include "alphabets.h"
#include "seeded.h"

TEST(numbers_are_padded_and_never_wrapped)
{
    static const struct {
        const char *characters;
        uint64_t value;
        size_t least;
        const char *code;
    } cases[] = {
        {BASE_62, 6, 6, "AAAAAG"},         {BASE_62, 20201122, 4, "BWvOi"},
        {LOWER UPPER DIGITS, 0, 1, "a"},   {LOWER UPPER DIGITS, 61, 1, "9"},
        {LOWER UPPER DIGITS, 62, 1, "ba"}, {BASE_16, UINT64_MAX, 1, "ffffffffffffffff"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        alphabet a = alphabet_of(str_from(cases[i].characters));
        code_text code;
        alphabet_spell(&a, cases[i].value, cases[i].least, &code);
        assert_str_equal(code_str(&code), cases[i].code);
    }
}

TEST(any_number_reads_back_in_any_base)
{
    seeded random = {{7, 8, 9}};
    for (size_t round = 0; round < 20000; round++) {
        alphabet a = alphabet_of(str_head(STR(BASE_64), 16 + seeded_below(&random, 49)));
        uint64_t value = (uint64_t)seeded_below(&random, INT32_MAX) << seeded_below(&random, 34);
        size_t least = 1 + seeded_below(&random, 32);
        code_text code;
        alphabet_spell(&a, value, least, &code);
        assert_int_equal(value_of(&a, &code), value);
        assert_true(code.len == least || (code.len > least && code.bytes[0] != a.digits[0]));
    }
}

TEST(a_bad_alphabet_is_refused_with_its_fault)
{
    static const char *const cases[][2] = {
        {"A-Za-z0-9", "16 to 64"},
        {BASE_64 "a", "16 to 64"},
        {BASE_16 "a", "'a' twice"},
        {BASE_16 ".", "character 17"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        status error = {0};
        assert_false(alphabet_parse(&(alphabet){0}, str_from(cases[i][0]), &error));
        assert_string_equal(error.field, "code-alphabet");
        assert_non_null(strstr(error.message, cases[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_padded_and_never_wrapped),
        cmocka_unit_test(any_number_reads_back_in_any_base),
        cmocka_unit_test(a_bad_alphabet_is_refused_with_its_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
