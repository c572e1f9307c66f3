#include "base/utf8.h"
#include "qr/qr.h"
#include "unit.h"

#define LONGEST_TEXT 2331

TEST(text_drawing_has_a_quiet_zone_around_the_finder_patterns)
{
    const size_t side = 4 + 21 + 4;
    buf out = {0};
    status error = {0};
    assert_true(qr_render(STR("a"), QR_TEXT, &out, &error));

    str rest = buf_str(&out);
    str line;
    size_t count = 0;
    for (; str_next(&rest, '\n', &line); count++) {
        assert_int_equal(utf8_length(line), side);
        assert_true(str_starts_with(line, STR("████")) && str_ends_with(line, STR("████")));
        if (count < 2 || count > 12) {
            assert_int_equal(line.len, side * strlen("█"));
        } else if (count == 2) {
            assert_true(str_starts_with(line, STR("████ ▄▄▄▄▄ █")));
        }
    }
    assert_int_equal(count, (side + 1) / 2);
    buf_free(&out);
}

TEST(terminal_drawing_leaves_the_colours_as_they_were)
{
    buf out = {0};
    status error = {0};
    assert_true(qr_render(STR("a"), QR_TERMINAL, &out, &error));
    assert_true(str_ends_with(buf_str(&out), STR("█\033[0m\n")));
    buf_free(&out);
}

TEST(text_that_no_code_can_hold_is_refused)
{
    static const char text[LONGEST_TEXT + 1];
    buf out = {0};
    status error = {0};
    assert_false(qr_render(STR_EMPTY, QR_PNG, &out, &error));
    assert_false(qr_render((str){text, sizeof text}, QR_PNG, &out, &error));
    assert_int_equal(error.code, STATUS_INVALID_ARGUMENT);
    assert_int_equal(out.len, 0);
    assert_true(qr_render((str){text, LONGEST_TEXT}, QR_PNG, &out, &error));
    buf_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_drawing_has_a_quiet_zone_around_the_finder_patterns),
        cmocka_unit_test(terminal_drawing_leaves_the_colours_as_they_were),
        cmocka_unit_test(text_that_no_code_can_hold_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
