/* What the writer learns from the change log: the keys, the blocked hosts and the log's position.
 */
#pragma once

#include "keyring.h"
#include "link/host_set.h"
#include "mysql/pool.h"
#include "store/position.h"

typedef struct follower follower;

/* Keeps `keys` up to date. */
follower *follower_new(event_loop *loop, const db_config *mysql, db_pool *pool, keyring *keys);

/* Once the pool has stopped: resumes the calls that wait. From then on nothing waits, and nothing
 * is current. */
void follower_stop(follower *f);
void follower_free(follower *f);

/* Whether MySQL has confirmed what the follower knows recently enough to act on it. */
bool follower_is_current(const follower *f);

const host_set *follower_blocked_hosts(const follower *f);
log_position follower_position(const follower *f);

/* Resumes once the follower has seen all that was committed before now, or has failed to. `memory`
 * must last until then. */
typedef void follower_resume_fn(void *context, bool caught_up);
void follower_await(follower *f, arena *memory, follower_resume_fn *resume, void *context);
