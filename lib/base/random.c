#include "base/random.h"

#include <errno.h>
#include <sys/random.h>

void random_bytes(void *out, size_t count)
{
    for (size_t filled = 0; filled < count;) {
        ssize_t got = getrandom((char *)out + filled, count - filled, 0);
        CHECK(got > 0 || errno == EINTR);
        filled += (size_t)MAX(got, 0);
    }
}

uint64_t random_u64(void)
{
    /* A system call for each would show in the cost of a batch. */
    static _Thread_local uint64_t stock[32];
    static _Thread_local size_t left;
    if (left == 0) {
        random_bytes(stock, sizeof stock);
        left = COUNT_OF(stock);
    }
    return stock[--left];
}
