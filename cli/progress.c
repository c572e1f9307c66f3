#include "progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

#define DRAW_INTERVAL (100 * MILLISECOND)
#define ERASE_LINE "\r\033[K"
enum {
    BAR_WIDTH = 30,
    SHUTTLE_WIDTH = 5
};

progress progress_begin(void)
{
    return (progress){.is_enabled = isatty(STDERR_FILENO)};
}

void progress_show(progress *bar, const char *label, double fraction, size_t count)
{
    if (!bar->is_enabled || clock_steady() < bar->next_draw) {
        return;
    }
    bar->next_draw = clock_steady() + DRAW_INTERVAL;
    bar->is_drawn = true;

    bool known = fraction >= 0;
    size_t from = known ? 0 : bar->draws++ % (BAR_WIDTH - SHUTTLE_WIDTH + 1);
    size_t to = known ? (size_t)(fraction * BAR_WIDTH) : from + SHUTTLE_WIDTH;
    char cells[BAR_WIDTH + 1] = "";
    for (size_t i = 0; i < BAR_WIDTH; i++) {
        cells[i] = i >= from && i < to ? '#' : '-';
    }
    char percent[sizeof " 100%"] = "";
    if (known) {
        snprintf(percent, sizeof percent, " %3.0f%%", MIN(fraction, 1) * 100);
    }
    fprintf(stderr, ERASE_LINE "%s [%s]%s %zu", label, cells, percent, count);
}

void progress_clear(progress *bar)
{
    if (bar->is_drawn) {
        fputs(ERASE_LINE, stderr);
        bar->is_drawn = false;
    }
}
