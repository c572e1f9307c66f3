#include "unit.h"

#include <errno.h>
#include <unistd.h>

#include "loopback.h"
#include "net/dialer.h"

#define PATIENCE (30 * SECOND)

static void on_done(int fd, const char *problem, void *context)
{
    *(const char **)context = fd >= 0 ? "connected" : problem;
    if (fd >= 0) {
        close(fd);
    }
}

static bool is_set(void *context)
{
    return *(const char **)context != NULL;
}

/* Each dial has a cancelled twin, which must stay silent. */
static const char *dial(const char *host, bool is_listening)
{
    uint16_t port;
    int server = loopback_bind(&port);
    if (is_listening) {
        listen(server, 1);
    }
    net_address address;
    assert_true(address_make(str_from(host), port, &address));

    event_loop *loop = loop_new();
    const char *outcome = NULL;
    const char *cancelled_outcome = NULL;
    dialer_cancel(dialer_start(loop, &address, PATIENCE, on_done, &cancelled_outcome));
    dialer_start(loop, &address, PATIENCE, on_done, &outcome);
    assert_null(outcome);
    assert_true(loop_run_until(loop, is_set, &outcome, PATIENCE));
    assert_null(cancelled_outcome);
    event_base_free(loop);
    close(server);
    return outcome;
}

TEST(an_address_or_a_name_from_the_hosts_file_connects)
{
    assert_string_equal(dial("127.0.0.1", true), "connected");
    assert_string_equal(dial("localhost", true), "connected");
}

TEST(a_refusal_is_told)
{
    assert_string_equal(dial("127.0.0.1", false), strerror(ECONNREFUSED));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_address_or_a_name_from_the_hosts_file_connects),
        cmocka_unit_test(a_refusal_is_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
