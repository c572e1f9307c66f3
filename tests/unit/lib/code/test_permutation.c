#include "alphabets.h"
#include "code/permutation.h"
#include "seeded.h"

static permutation_key counting_key(void)
{
    permutation_key key;
    for (size_t i = 0; i < sizeof key.bytes; i++) {
        key.bytes[i] = (char)i;
    }
    return key;
}

/* Stored codes depend on these. If one fails, mend the code and not the table. */
TEST(the_permutation_never_changes)
{
    static const struct {
        const char *characters;
        uint64_t id;
        size_t least;
        const char *code;
    } cases[] = {
        {BASE_62, 1u, 7, "wiRCykk"},
        {BASE_62, 2u, 7, "WE0ssoF"},
        {BASE_62, 20201122u, 7, "kOqd22Z"},
        {BASE_62, 3521614606207u, 7, "m2d0Ik3"},
        {BASE_62, 3521614606208u, 7, "I1qs0YiJ"},
        {BASE_62, 18446744073709551615u, 7, "JCCw48YnaOB"},
        {BASE_16, 5u, 1, "f"},
        {BASE_16, 1000u, 4, "37a4"},
        {BASE_64, 1u, 32, "1G_2QzR71wdcTH9bIpXvyrf8Aazvq6wT"},
    };
    permutation_key key = counting_key();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        alphabet a = alphabet_of(str_from(cases[i].characters));
        permutation *p = permutation_new(&key, &a);
        code_text code;
        permutation_spell(p, cases[i].id, cases[i].least, &code);
        assert_str_equal(code_str(&code), cases[i].code);
        permutation_free(p);
    }
}

static void assert_uses_every_code_once(permutation *p, const alphabet *a, size_t length)
{
    uint64_t count = 1;
    for (size_t i = 0; i < length; i++) {
        count *= a->base;
    }
    bool *seen = xcalloc(count, sizeof *seen);
    code_text code;
    for (uint64_t id = 0; id < count; id++) {
        permutation_spell(p, id, length, &code);
        assert_int_equal(code.len, length);
        assert_false(seen[value_of(a, &code)]);
        seen[value_of(a, &code)] = true;
    }
    permutation_spell(p, count, length, &code);
    assert_int_equal(code.len, length + 1);
    free(seen);
}

TEST(every_code_of_a_length_is_used_once_and_then_codes_grow)
{
    seeded random = {{1, 1, 2}};
    for (size_t base = ALPHABET_MIN_SIZE; base <= ALPHABET_MAX_SIZE; base++) {
        permutation_key key;
        for (size_t i = 0; i < sizeof key.bytes; i++) {
            key.bytes[i] = (char)seeded_below(&random, 256);
        }
        alphabet a = alphabet_of(str_head(STR(BASE_64), base));
        permutation *p = permutation_new(&key, &a);
        for (size_t length = 1; length <= (base < 24 ? 3 : 2); length++) {
            assert_uses_every_code_once(p, &a, length);
        }
        permutation_free(p);
    }
}

TEST(neighbouring_ids_share_no_more_characters_than_chance)
{
    enum {
        PAIRS = 6200,
        LENGTH = 7
    };
    permutation_key key = counting_key();
    alphabet a = alphabet_of(STR(BASE_62));
    permutation *p = permutation_new(&key, &a);
    size_t shared[LENGTH] = {0};
    for (uint64_t id = 0; id < PAIRS; id++) {
        code_text first;
        code_text second;
        permutation_spell(p, id, LENGTH, &first);
        permutation_spell(p, id + 1, LENGTH, &second);
        for (size_t i = 0; i < LENGTH; i++) {
            shared[i] += first.bytes[i] == second.bytes[i];
        }
    }
    for (size_t i = 0; i < LENGTH; i++) {
        assert_in_range(shared[i], 60, 140); /* Chance is 100. */
    }
    permutation_free(p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_permutation_never_changes),
        cmocka_unit_test(every_code_of_a_length_is_used_once_and_then_codes_grow),
        cmocka_unit_test(neighbouring_ids_share_no_more_characters_than_chance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
