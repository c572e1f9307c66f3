#include "rpc/grpc/stream.h"
#include "unit.h"

TEST(a_timeout_is_read_in_every_unit)
{
    static const struct {
        const char *text;
        int64_t timeout;
    } cases[] = {
        {"99999999H", 99999999 * HOUR}, {"2M", 2 * MINUTE}, {"3S", 3 * SECOND},
        {"4m", 4 * MILLISECOND},        {"5u", 5},          {"6000n", 6},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t timeout = 0;
        assert_true(grpc_timeout_parse(str_from(cases[i].text), &timeout));
        assert_int_equal(timeout, cases[i].timeout);
    }
}

TEST(a_malformed_timeout_is_refused)
{
    static const char *const cases[] = {"", "S", "10", "-1S", "1s", "100000000H"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(grpc_timeout_parse(str_from(cases[i]), &(int64_t){0}));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_timeout_is_read_in_every_unit),
        cmocka_unit_test(a_malformed_timeout_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
