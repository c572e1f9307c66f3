#include "terminal.h"
#include "unit.h"

TEST(text_cannot_act_on_the_terminal)
{
    static const char *const cases[][2] = {
        {"Café 🚀 中文", "Café 🚀 中文"}, {"\033[2J", "\\u001b[2J"}, {"a\r\nb", "a\\u000d\\nb"},
        {"\xc2\x9b", "\\u009b"},        {"\x9b", "\\x9b"},         {"\xe2\x80\xa8", "\\u2028"},
    };
    buf out = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        out.len = 0;
        terminal_escape(&out, str_from(cases[i][0]));
        assert_str_equal(buf_str(&out), cases[i][1]);
    }
    buf_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_cannot_act_on_the_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
