/* The commands that wait for their replies on one connection, oldest first. A zeroed queue is empty
 * and ready. */
#pragma once

#include <stdlib.h>

#include "redis/client.h"

typedef struct {
    redis_reply_fn *on_reply;
    void *context;
    uint64_t sent_at; /* In the connection's ticks. */
} pending_command;

typedef struct {
    pending_command *ring;
    size_t capacity; /* A power of two. */
    size_t first;
    size_t count;
} pending_queue;

static inline pending_command *pending_at(const pending_queue *queue, size_t index)
{
    return &queue->ring[(queue->first + index) & (queue->capacity - 1)];
}

static inline void pending_push(pending_queue *queue, pending_command command)
{
    if (queue->count == queue->capacity) {
        size_t capacity = MAX(2 * queue->capacity, 64);
        pending_command *ring = xmalloc(capacity * sizeof *ring);
        for (size_t i = 0; i < queue->count; i++) {
            ring[i] = *pending_at(queue, i);
        }
        free(queue->ring);
        *queue = (pending_queue){ring, capacity, 0, queue->count};
    }
    *pending_at(queue, queue->count++) = command;
}

/* Gives the oldest command its reply. The callback may push. */
static inline void pending_answer(pending_queue *queue, const redisReply *reply)
{
    pending_command command = *pending_at(queue, 0);
    queue->first++;
    queue->count--;
    if (command.on_reply) {
        command.on_reply(reply, command.context);
    }
}
