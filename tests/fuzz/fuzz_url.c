/* A stored URL is bounded, safe in a header, and stays the same when it is shortened again. */
#include "url/base_url.h"
#include "url/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_safe_in_header(str url)
{
    for (size_t i = 0; i < url.len; i++) {
        CHECK(url.data[i] >= ' ' && url.data[i] <= '~');
    }
    CHECK(str_equal(str_trim(url), url));
}

static void check_stored(str url, str input)
{
    CHECK(url.len > 0 && url.len <= TARGET_MAX_BYTES);
    check_safe_in_header(url);

    buf out = {0};
    /* With its own scheme allowed, so that "a.b:1" is not taken for a host. */
    CHECK(target_normalize(url, str_head(url, str_find_char(url, ':')), &out, &(status){0}));
    CHECK(str_equal(buf_str(&out), url));

    out.len = 0;
    target_forward_query(url, input, &out);
    check_safe_in_header(buf_str(&out));
    CHECK(str_equal(target_host(buf_str(&out)), target_host(url)));
    buf_free(&out);
}

static void check_as_base_url(const char *text)
{
    base_url base;
    if (base_url_parse(&base, text, &(status){0})) {
        buf link = {0};
        str rest = STR_EMPTY;
        base_url_add_link(&base, STR("aB3x"), &link);
        CHECK(base_url_holds(&base, buf_str(&link), &rest) && str_is(rest, "aB3x"));
        buf_free(&link);
        base_url_free(&base);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    str input = {(const char *)data, size};
    buf out = {0};
    if (target_normalize(input, STR_EMPTY, &out, &(status){0})) {
        check_stored(buf_str(&out), input);
        check_as_base_url(buf_cstr(&out));
    } else {
        CHECK(out.len == 0);
    }
    out.len = 0;
    if (target_normalize_host(input, &out, &(status){0})) {
        check_safe_in_header(buf_str(&out));
    }
    buf_free(&out);
    return 0;
}
