#include "unit.h"

#include <pthread.h>

#include "runtime/metrics.h"

static const char *const sides[] = {"left", "right", NULL};
static const int64_t bounds[] = {1000, 500000, 0};
METRIC(turns, METRIC_COUNTER, "turns_total", "Turns.", .labels = {{"side", sides}});
METRIC(waits, METRIC_HISTOGRAM, "wait_seconds", "Waits.", .buckets = bounds, .is_duration = true);

static void assert_rendered(const char *lines)
{
    buf text = {0};
    metrics_render(&text);
    if (!strstr(buf_cstr(&text), lines)) {
        fail_msg("%s is not in\n%s", lines, buf_cstr(&text));
    }
    buf_free(&text);
}

static void *turn_right(UNUSED void *context)
{
    for (int i = 0; i < 10000; i++) {
        metric_add(&turns, 1, 1);
    }
    return NULL;
}

TEST(counts_of_threads_add_up_and_outlive_them)
{
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, turn_right, NULL), 0);
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pthread_join(threads[i], NULL);
    }
    assert_rendered("turns_total{side=\"left\"} 0\nturns_total{side=\"right\"} 40000\n");
}

TEST(buckets_are_cumulative_and_in_seconds)
{
    metric_observe(&waits, 0, 1000);
    metric_observe(&waits, 0, 1001);
    metric_observe(&waits, 0, 2000000);
    assert_rendered("wait_seconds_bucket{le=\"0.001\"} 1\n"
                    "wait_seconds_bucket{le=\"0.5\"} 2\n"
                    "wait_seconds_bucket{le=\"+Inf\"} 3\n"
                    "wait_seconds_sum 2.002001\n"
                    "wait_seconds_count 3\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_of_threads_add_up_and_outlive_them),
        cmocka_unit_test(buckets_are_cumulative_and_in_seconds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
