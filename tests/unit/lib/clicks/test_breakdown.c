#include "clicks/breakdown.h"
#include "unit.h"

static void assert_ranking(click_breakdown *breakdown, click_dimension dimension,
                           const char *expected)
{
    size_t count;
    const click_share *ranked = click_breakdown_rank(breakdown, dimension, &count);
    buf text = {0};
    for (size_t i = 0; i < count; i++) {
        buf_printf(&text, "%s=%d ", ranked[i].name.data, (int)ranked[i].clicks);
    }
    assert_str_equal(str_trim(buf_str(&text)), expected);
    buf_free(&text);
}

/* As a fold leaves it for the next. Returns the blob's size. */
static size_t store_and_load(click_breakdown *breakdown)
{
    buf blob = {0};
    click_breakdown_encode(breakdown, &blob);
    click_breakdown_free(breakdown);
    assert_true(click_breakdown_add_blob(breakdown, buf_str(&blob)));
    size_t size = blob.len;
    buf_free(&blob);
    return size;
}

static void add_longest_strangers(click_breakdown *breakdown, int count)
{
    for (int i = 0; i < count; i++) {
        buf host = {0};
        buf_printf(&host, "%0*d", CLICK_MAX_REFERRER, i);
        country_code country = {{(char)('A' + i / 26 % 26), (char)('A' + i % 26)}};
        click_breakdown_add(breakdown,
                            &(click){.referrer = buf_str(&host), .count = 1, .country = country});
        buf_free(&host);
    }
}

TEST(every_click_has_a_share_in_each_dimension)
{
    click_breakdown breakdown = {0};
    click_breakdown_add(&breakdown, &(click){.count = 2});
    store_and_load(&breakdown);
    click_breakdown_add(&breakdown, &(click){{0}, STR("t.co"), 0, 5, DEVICE_MOBILE, {"BR"}});
    click_breakdown_add(&breakdown, &(click){.count = 1, .device = DEVICE_DESKTOP});
    store_and_load(&breakdown);
    assert_ranking(&breakdown, BY_REFERRER, "t.co=5 direct=3");
    assert_ranking(&breakdown, BY_DEVICE, "mobile=5 other=2 desktop=1");
    assert_ranking(&breakdown, BY_COUNTRY, "BR=5 unknown=3");
    click_breakdown_free(&breakdown);
}

TEST(referrers_past_the_cap_go_under_other)
{
    click_breakdown breakdown = {0};
    click_breakdown_add(&breakdown, &(click){.referrer = STR(CLICK_OTHER), .count = 1});
    add_longest_strangers(&breakdown, 1000);
    assert_in_range(store_and_load(&breakdown), 1, 20 * KIB);
    size_t count;
    const click_share *ranked = click_breakdown_rank(&breakdown, BY_REFERRER, &count);
    assert_int_equal(count, CLICK_REFERRER_CAP + 1);
    assert_str_equal(ranked[0].name, "other");
    assert_int_equal(ranked[0].clicks, 1001 - CLICK_REFERRER_CAP);
    click_breakdown_free(&breakdown);
}

TEST(a_steady_referrer_gets_in_after_a_burst_of_strangers)
{
    click_breakdown breakdown = {0};
    add_longest_strangers(&breakdown, CLICK_REFERRER_CAP);
    for (int fold = 0; fold < 5; fold++) {
        store_and_load(&breakdown);
        click_breakdown_add(&breakdown, &(click){.referrer = STR("z.example"), .count = 1});
    }
    size_t count;
    const click_share *ranked = click_breakdown_rank(&breakdown, BY_REFERRER, &count);
    assert_str_equal(ranked[0].name, "z.example");
    assert_int_equal(ranked[0].clicks, 5);
    click_breakdown_free(&breakdown);
}

TEST(version_one_stays_readable_and_a_damaged_blob_adds_nothing)
{
    str blob = STR("\1\1\3x.y\2\1\6mobile\2\1\2NL\2");
    click_breakdown breakdown = {0};
    for (size_t len = 0; len < blob.len; len++) {
        assert_false(click_breakdown_add_blob(&breakdown, str_head(blob, len)));
    }
    assert_false(click_breakdown_add_blob(&breakdown, STR("\2\0\0\0")));
    assert_false(click_breakdown_add_blob(&breakdown, STR("\1\1\1\xff\1\0\0")));
    assert_true(click_breakdown_add_blob(&breakdown, blob));
    assert_ranking(&breakdown, BY_REFERRER, "x.y=2");
    assert_ranking(&breakdown, BY_DEVICE, "mobile=2");
    assert_ranking(&breakdown, BY_COUNTRY, "NL=2");
    click_breakdown_free(&breakdown);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_click_has_a_share_in_each_dimension),
        cmocka_unit_test(referrers_past_the_cap_go_under_other),
        cmocka_unit_test(a_steady_referrer_gets_in_after_a_burst_of_strangers),
        cmocka_unit_test(version_one_stays_readable_and_a_damaged_blob_adds_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
