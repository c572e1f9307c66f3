/* How other threads hand work to an event loop. Letters are delivered in the order posted. */
#pragma once

#include "runtime/loop.h"

typedef struct mailbox mailbox;

/* Embed it in the message, and recover that with CONTAINER_OF. */
typedef struct letter {
    void (*deliver)(struct letter *self);
    struct letter *next;
} letter;

mailbox *mailbox_new(event_loop *loop);

/* From any thread. `deliver` runs later on the loop's, and owns the letter from then on. */
void mailbox_post(mailbox *box, letter *l);

/* Delivers now, until nothing is left. On the loop's thread. */
void mailbox_flush(mailbox *box);

/* Flushes, then releases. No other thread may still post. */
void mailbox_free(mailbox *box);
