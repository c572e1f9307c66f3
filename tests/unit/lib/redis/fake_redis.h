/* A Redis server that a test plays by hand, for one connection at a time. The client's loop runs
 * while the test waits for a command. */
#pragma once

#include "unit.h"

#include <fcntl.h>
#include <unistd.h>

#include "loopback.h"
#include "redis/protocol.h"
#include "runtime/loop.h"

#define PATIENCE (30 * SECOND)

typedef struct {
    event_loop *loop;
    int listener;
    uint16_t port;
    int peer;
    redisReader *commands;
    buf command; /* The last one, as words. */
} fake_redis;

static inline fake_redis fake_redis_open(event_loop *loop)
{
    fake_redis fake = {.loop = loop, .peer = -1};
    fake.listener = loopback_bind(&fake.port);
    fcntl(fake.listener, F_SETFL, O_NONBLOCK);
    listen(fake.listener, 8);
    return fake;
}

static inline void fake_hang_up(fake_redis *fake)
{
    if (fake->peer >= 0) {
        close(fake->peer);
        redisReaderFree(fake->commands);
    }
    fake->peer = -1;
}

static inline void fake_redis_close(fake_redis *fake)
{
    fake_hang_up(fake);
    close(fake->listener);
    buf_free(&fake->command);
}

static inline bool fake_has_command(void *context)
{
    fake_redis *fake = context;
    if (fake->peer < 0) {
        fake->peer = accept(fake->listener, NULL, NULL);
        if (fake->peer < 0) {
            return false;
        }
        fake->commands = redisReaderCreate();
    }
    char bytes[KIB];
    ssize_t count = recv(fake->peer, bytes, sizeof bytes, MSG_DONTWAIT);
    redisReaderFeed(fake->commands, bytes, (size_t)MAX(count, 0));
    redisReply *command = NULL;
    redisReaderGetReply(fake->commands, (void **)&command);
    fake->command.len = 0;
    for (size_t i = 0; command && i < command->elements; i++) {
        buf_printf(&fake->command, i ? " %s" : "%s", command->element[i]->str);
    }
    freeReplyObject(command);
    return fake->command.len > 0;
}

static inline void fake_say(fake_redis *fake, const char *reply)
{
    assert_int_equal(send(fake->peer, reply, strlen(reply), MSG_NOSIGNAL), strlen(reply));
}

/* Waits for `command` and gives `reply`, which may be "". A heartbeat that comes first is answered,
 * and a request for the cluster's slots is put off. */
static inline void fake_expect(fake_redis *fake, const char *command, const char *reply)
{
    for (;;) {
        assert_true(loop_run_until(fake->loop, fake_has_command, fake, PATIENCE));
        if (str_is(buf_str(&fake->command), command)) {
            fake_say(fake, reply);
            return;
        }
        if (str_is(buf_str(&fake->command), "CLUSTER SLOTS")) {
            fake_say(fake, "*0\r\n");
        } else {
            assert_str_equal(buf_str(&fake->command), "PING");
            fake_say(fake, "+PONG\r\n");
        }
    }
}
