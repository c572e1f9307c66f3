/* Batches that have not yet been offered to MySQL, in bounded memory. Any thread may put; the rest
 * is for the one that sends. */
#pragma once

#include "clicks/batch.h"

typedef struct click_outbox click_outbox;

click_outbox *click_outbox_new(size_t budget);
/* Returns how many clicks were still in it. */
uint64_t click_outbox_free(click_outbox *outbox);

/* Takes the batch over, unless the budget has no room for it. */
bool click_outbox_put(click_outbox *outbox, click_batch *batch);

/* Moves the oldest batches to `taken` until they hold `bytes` or none is left. */
void click_outbox_take(click_outbox *outbox, size_t bytes, click_batch_list *taken);

/* The memory that its batches take. */
size_t click_outbox_size(click_outbox *outbox);

/* Makes room by adding up clicks that are alike, if enough have come since the last time. */
void click_outbox_compact(click_outbox *outbox);
