#include "clicks/chore.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"

struct chore {
    int64_t (*step)(void *context);
    void *context;
    pthread_t thread;
    int wake_fd;
    atomic_bool stopping;
};

static void *run(void *argument)
{
    chore *c = argument;
    while (!c->stopping) {
        int64_t rest = c->step(c->context);
        struct pollfd wake = {.fd = c->wake_fd, .events = POLLIN};
        if (poll(&wake, 1, (int)(rest / MILLISECOND)) > 0) {
            eventfd_read(c->wake_fd, &(eventfd_t){0});
        }
    }
    return NULL;
}

chore *chore_start(int64_t (*step)(void *context), void *context)
{
    chore *c = NEW(chore);
    c->step = step;
    c->context = context;
    c->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    CHECK(c->wake_fd >= 0);
    CHECK(pthread_create(&c->thread, NULL, run, c) == 0);
    return c;
}

void chore_wake(chore *c)
{
    eventfd_write(c->wake_fd, 1);
}

void chore_stop(chore *c)
{
    c->stopping = true;
    chore_wake(c);
    pthread_join(c->thread, NULL);
    close(c->wake_fd);
    free(c);
}
