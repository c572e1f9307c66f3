#include "unit.h"

#include "redis/slot.h"

TEST(slots_are_those_of_redis)
{
    assert_int_equal(redis_slot_of_key(STR("123456789")), 0x31c3);
    assert_int_equal(redis_slot_of_key(STR("foo")), 12182);
    assert_int_equal(redis_slot_of_key(STR_EMPTY), 0);
}

TEST(only_the_first_tag_counts_and_only_if_it_holds_something)
{
    size_t foo = redis_slot_of_key(STR("foo"));
    assert_int_equal(redis_slot_of_key(STR("a{foo}b{bar}")), foo);
    assert_int_equal(redis_slot_of_key(STR("}{foo}}")), foo);
    assert_int_not_equal(redis_slot_of_key(STR("{}{foo}")), foo);
    assert_int_not_equal(redis_slot_of_key(STR("{}{foo}")), 0);
    assert_int_not_equal(redis_slot_of_key(STR("{foo")), foo);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slots_are_those_of_redis),
        cmocka_unit_test(only_the_first_tag_counts_and_only_if_it_holds_something),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
