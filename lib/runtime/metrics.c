/* Every series is a cell, or for a histogram a run of them: one for each bucket, one for what is
 * past the last, and the sum. Each thread has its own copy of all cells and is their only writer.
 * Gauges have one copy, which all threads share. */
#include "runtime/metrics.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "base/clock.h"

#define MAX_CELLS 4096

typedef struct shard {
    _Atomic int64_t cells[MAX_CELLS];
    struct shard *next;
} shard;

const int64_t metric_latency_buckets[] = {
    25,    100,    250,    500,    1000,    2500,    5000,    10000, 25000,
    50000, 100000, 250000, 500000, 1000000, 2500000, 5000000, 0,
};

static metric *metrics;
static metric **metrics_end = &metrics;
static size_t cells_used;

static shard gauges;
/* A thread's shard outlives it, or its counts would go backwards. */
static _Atomic(shard *) shards = &gauges;
static _Thread_local shard *own_shard;

void metric_register(metric *m)
{
    for (size_t i = 0; i < COUNT_OF(m->labels); i++) {
        size_t size = 0;
        while (m->labels[i].name && m->labels[i].values[size]) {
            size++;
        }
        m->label_sizes[i] = MAX(size, 1);
    }
    m->cells_per_series = 1;
    if (m->type == METRIC_HISTOGRAM) {
        for (m->cells_per_series = 2; m->buckets[m->cells_per_series - 2]; m->cells_per_series++) {
        }
    }
    m->first_cell = cells_used;
    cells_used += m->label_sizes[0] * m->label_sizes[1] * m->cells_per_series;
    CHECK(cells_used <= MAX_CELLS);
    *metrics_end = m;
    metrics_end = &m->next;
}

static size_t cell_of(const metric *m, size_t series)
{
    CHECK(series < m->label_sizes[0] * m->label_sizes[1]);
    return m->first_cell + series * m->cells_per_series;
}

static void add_to_own_cell(size_t cell, int64_t amount)
{
    if (!own_shard) {
        own_shard = NEW(shard);
        while (!atomic_compare_exchange_weak(&shards, &own_shard->next, own_shard)) {
        }
    }
    _Atomic int64_t *value = &own_shard->cells[cell];
    atomic_store_explicit(value, atomic_load_explicit(value, memory_order_relaxed) + amount,
                          memory_order_relaxed);
}

void metric_add(metric *m, size_t series, int64_t amount)
{
    add_to_own_cell(cell_of(m, series), amount);
}

void metric_set(metric *gauge, size_t series, int64_t value)
{
    atomic_store_explicit(&gauges.cells[cell_of(gauge, series)], value, memory_order_relaxed);
}

void metric_observe(metric *histogram, size_t series, int64_t value)
{
    size_t bucket = 0;
    while (histogram->buckets[bucket] && value > histogram->buckets[bucket]) {
        bucket++;
    }
    size_t first = cell_of(histogram, series);
    add_to_own_cell(first + bucket, 1);
    add_to_own_cell(first + histogram->cells_per_series - 1, value);
}

static int64_t cell_total(size_t cell)
{
    int64_t total = 0;
    for (shard *s = atomic_load(&shards); s; s = s->next) {
        total += atomic_load_explicit(&s->cells[cell], memory_order_relaxed);
    }
    return total;
}

static void add_value(buf *out, const metric *m, int64_t value)
{
    if (m->is_duration) {
        buf_printf(out, "%.15g", (double)value / SECOND);
    } else {
        buf_printf(out, "%" PRId64, value);
    }
}

/* Adds a sample up to its value. `bound` is a bucket's label, or NULL. */
static void add_name(buf *out, const metric *m, const char *suffix, size_t series,
                     const char *bound)
{
    size_t indexes[] = {series / m->label_sizes[1], series % m->label_sizes[1]};
    char separator = '{';
    buf_printf(out, "%s%s", m->name, suffix);
    for (size_t i = 0; i < COUNT_OF(m->labels) && m->labels[i].name; i++, separator = ',') {
        buf_printf(out, "%c%s=\"%s\"", separator, m->labels[i].name,
                   m->labels[i].values[indexes[i]]);
    }
    if (bound) {
        buf_printf(out, "%cle=\"%s\"", separator, bound);
    }
    buf_add(out, bound || m->labels[0].name ? STR("} ") : STR(" "));
}

static void add_sample(buf *out, const metric *m, const char *suffix, size_t series, size_t cell)
{
    add_name(out, m, suffix, series, NULL);
    add_value(out, m, cell_total(cell));
    buf_add_char(out, '\n');
}

static void add_histogram(buf *out, const metric *m, size_t series)
{
    size_t first = cell_of(m, series);
    size_t sum_at = m->cells_per_series - 1;
    int64_t count = 0;
    buf bound = {0};
    for (size_t bucket = 0; bucket < sum_at; bucket++) {
        count += cell_total(first + bucket);
        bound.len = 0;
        add_value(&bound, m, m->buckets[bucket]);
        add_name(out, m, "_bucket", series, m->buckets[bucket] ? buf_cstr(&bound) : "+Inf");
        buf_printf(out, "%" PRId64 "\n", count);
    }
    buf_free(&bound);
    add_sample(out, m, "_sum", series, first + sum_at);
    add_name(out, m, "_count", series, NULL);
    buf_printf(out, "%" PRId64 "\n", count);
}

void metrics_render(buf *out)
{
    static const char *const type_names[] = {
        [METRIC_COUNTER] = "counter", [METRIC_GAUGE] = "gauge", [METRIC_HISTOGRAM] = "histogram"};

    for (const metric *m = metrics; m; m = m->next) {
        buf_printf(out, "# HELP %s %s\n# TYPE %s %s\n", m->name, m->help, m->name,
                   type_names[m->type]);
        for (size_t series = 0; series < m->label_sizes[0] * m->label_sizes[1]; series++) {
            if (m->type == METRIC_HISTOGRAM) {
                add_histogram(out, m, series);
            } else {
                add_sample(out, m, "", series, cell_of(m, series));
            }
        }
    }
}
