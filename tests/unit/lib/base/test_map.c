#include "unit.h"

#include <stdlib.h>

#include "base/map.h"

#define KEY_COUNT 300

TEST(a_map_agrees_with_an_array_through_random_changes)
{
    static uint16_t keys[KEY_COUNT];
    bool present[KEY_COUNT] = {0};
    unsigned seed = 1;
    map m = {0};
    for (int step = 0; step < 200000; step++) {
        size_t i = (size_t)rand_r(&seed) % KEY_COUNT;
        keys[i] = (uint16_t)i;
        str key = {(const char *)&keys[i], sizeof keys[i]};
        assert_ptr_equal(map_get(&m, key), present[i] ? &keys[i] : NULL);
        if (rand_r(&seed) % 2) {
            map_put(&m, key, &keys[i]);
            present[i] = true;
        } else {
            assert_ptr_equal(map_remove(&m, key), present[i] ? &keys[i] : NULL);
            present[i] = false;
        }
    }

    size_t cursor = 0;
    for (const map_slot *slot; (slot = map_next(&m, &cursor));) {
        assert_true(present[*(uint16_t *)slot->value]);
        present[*(uint16_t *)slot->value] = false;
    }
    assert_null(memchr(present, true, sizeof present));
    map_free(&m);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_an_array_through_random_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
