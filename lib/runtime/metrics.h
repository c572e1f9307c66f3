/* Prometheus metrics. A module declares its own at its top:
 *
 *     static const char *const levels[] = {"local", "redis", NULL};
 *     METRIC(hits, METRIC_COUNTER, "segue_cache_hits_total", "Hits.", .labels = {{"level",
 * levels}});
 *
 * Label values are fixed lists, so no input can add a series. Each thread counts in memory of its
 * own, without a lock; a scrape adds the threads up. */
#pragma once

#include "base/buf.h"

typedef enum {
    METRIC_COUNTER,
    METRIC_GAUGE,
    METRIC_HISTOGRAM,
} metric_type;

typedef struct {
    const char *name;
    const char *const *values; /* Ends with NULL. */
} metric_label;

typedef struct metric {
    metric_type type;
    const char *name;
    const char *help;
    metric_label labels[2];
    const int64_t *buckets; /* A histogram's upper bounds, rising, ending with 0. */
    bool is_duration;       /* Takes microseconds and shows seconds. */

    /* Set by metric_register. */
    size_t first_cell;
    size_t cells_per_series;
    size_t label_sizes[2];
    struct metric *next;
} metric;

/* 25 µs to 5 s. */
extern const int64_t metric_latency_buckets[];

/* Only for a metric whose labels are not known at compile time. Call it once, from the main thread,
 * before the first use. */
void metric_register(metric *m);

#define METRIC(variable, ...)                                          \
    static metric variable;                                            \
    __attribute__((constructor)) static void register_##variable(void) \
    {                                                                  \
        metric_register(&(variable));                                  \
    }                                                                  \
    static metric variable = {__VA_ARGS__}

/* A series is 0 without labels and the value's index with one. With two it is this. */
static inline size_t metric_series(const metric *m, size_t first, size_t second)
{
    return first * m->label_sizes[1] + second;
}

/* For a counter, or a gauge that is only ever added to and subtracted from. */
void metric_add(metric *m, size_t series, int64_t amount);
void metric_set(metric *gauge, size_t series, int64_t value);
void metric_observe(metric *histogram, size_t series, int64_t value);

/* Adds every metric in Prometheus's text format. */
void metrics_render(buf *out);
