#include "base/clock.h"

#include <errno.h>
#include <time.h>

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    CHECK(clock_gettime(clock, &now) == 0);
    return now.tv_sec * SECOND + now.tv_nsec / 1000;
}

int64_t clock_wall(void)
{
    return read_clock(CLOCK_REALTIME);
}

int64_t clock_steady(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

void clock_sleep(int64_t duration)
{
    struct timespec left = {duration / SECOND, duration % SECOND * 1000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR) {
    }
}

struct timeval duration_timeval(int64_t duration)
{
    duration = MAX(duration, 0);
    return (struct timeval){duration / SECOND, duration % SECOND};
}

static size_t count_digits(str text)
{
    size_t count = 0;
    while (count < text.len && ascii_is_digit(text.data[count])) {
        count++;
    }
    return count;
}

bool duration_parse(str text, int64_t *duration)
{
    static const struct {
        const char *name;
        int64_t length;
    } units[] = {{"", SECOND}, {"ms", MILLISECOND}, {"s", SECOND}, {"m", MINUTE},
                 {"h", HOUR},  {"d", DAY},          {"w", 7 * DAY}};

    size_t digits = count_digits(text);
    int64_t count = 0;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (str_is(str_skip(text, digits), units[i].name)) {
            return str_to_i64(str_head(text, digits), &count) &&
                   !__builtin_mul_overflow(count, units[i].length, duration);
        }
    }
    return false;
}

/* Takes exactly `digits` digits that spell at most `most`. */
static bool take_number(str *text, size_t digits, int most, int *number)
{
    uint64_t value = 0;
    if (text->len < digits || !str_to_u64(str_head(*text, digits), &value)) {
        return false;
    }
    *text = str_skip(*text, digits);
    *number = (int)value;
    return *number <= most;
}

static bool take_one_of(str *text, const char *characters)
{
    if (text->len == 0 || str_find_char(str_from(characters), text->data[0]) == STR_NOT_FOUND) {
        return false;
    }
    *text = str_skip(*text, 1);
    return true;
}

static bool take_hours_and_minutes(str *text, int64_t *duration)
{
    int hours = 0;
    int minutes = 0;
    bool taken = take_number(text, 2, 23, &hours) && take_one_of(text, ":") &&
                 take_number(text, 2, 59, &minutes);
    *duration = hours * HOUR + minutes * MINUTE;
    return taken;
}

static bool take_fraction(str *text, int64_t *fraction)
{
    if (!take_one_of(text, ".")) {
        return true;
    }
    size_t digits = count_digits(*text);
    int64_t worth = SECOND;
    for (size_t i = 0; i < digits; i++) {
        worth /= 10;
        *fraction += (text->data[i] - '0') * worth;
    }
    *text = str_skip(*text, digits);
    return digits > 0;
}

static bool take_offset(str *text, int64_t *offset)
{
    if (take_one_of(text, "Zz")) {
        return true;
    }
    bool west = str_starts_with(*text, STR("-"));
    bool taken = take_one_of(text, "+-") && take_hours_and_minutes(text, offset);
    *offset = west ? -*offset : *offset;
    return taken;
}

bool date_parse(str text, int64_t *moment)
{
    int year = 0;
    int month = 0;
    int day = 0;
    if (!take_number(&text, 4, 9999, &year) || !take_one_of(&text, "-") ||
        !take_number(&text, 2, 12, &month) || !take_one_of(&text, "-") ||
        !take_number(&text, 2, 31, &day) || text.len) {
        return false;
    }
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *moment = timegm(&date) * SECOND;
    /* timegm rolls a day that does not exist into another month. */
    return date.tm_mon == month - 1 && date.tm_mday == day;
}

bool moment_parse(str text, int64_t *moment)
{
    const size_t date_len = strlen("2030-01-02");
    str rest = str_skip(text, date_len);
    int64_t date = 0;
    int64_t time = 0;
    int seconds = 0;
    int64_t fraction = 0;
    int64_t offset = 0;
    if (!date_parse(str_head(text, date_len), &date) || !take_one_of(&rest, "Tt ") ||
        !take_hours_and_minutes(&rest, &time) || !take_one_of(&rest, ":") ||
        !take_number(&rest, 2, 60, &seconds) || !take_fraction(&rest, &fraction) ||
        !take_offset(&rest, &offset) || rest.len) {
        return false;
    }
    *moment = date + time + seconds * SECOND + fraction - offset;
    return true;
}

static int64_t fraction_of(int64_t moment)
{
    return (moment % SECOND + SECOND) % SECOND;
}

static void add_padded(buf *out, int64_t value, size_t digits)
{
    char *at = buf_reserve(out, digits);
    for (size_t i = digits; i-- > 0; value /= 10) {
        at[i] = (char)('0' + value % 10);
    }
    out->len += digits;
}

static struct tm add_date(buf *out, int64_t moment)
{
    time_t seconds = (moment - fraction_of(moment)) / SECOND;
    struct tm parts;
    CHECK(gmtime_r(&seconds, &parts) != NULL);
    add_padded(out, parts.tm_year + 1900, 4);
    buf_add_char(out, '-');
    add_padded(out, parts.tm_mon + 1, 2);
    buf_add_char(out, '-');
    add_padded(out, parts.tm_mday, 2);
    return parts;
}

void date_format(buf *out, int64_t moment)
{
    add_date(out, moment);
}

void moment_format(buf *out, int64_t moment)
{
    struct tm parts = add_date(out, moment);
    buf_add_char(out, 'T');
    add_padded(out, parts.tm_hour, 2);
    buf_add_char(out, ':');
    add_padded(out, parts.tm_min, 2);
    buf_add_char(out, ':');
    add_padded(out, parts.tm_sec, 2);
    if (fraction_of(moment)) {
        buf_add_char(out, '.');
        add_padded(out, fraction_of(moment), 6);
    }
    buf_add_char(out, 'Z');
}
