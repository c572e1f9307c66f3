/* Keeping a code that the old shortener had deleted: it answers 410 and is given to nobody. */
#pragma once

#include "api/api.h"
#include "import/report.h"

/* Makes the entry's link and deletes it, unless that has been done, and reports the outcome. It
 * fails only if the writer is out of reach. */
bool tombstone_leave(api *client, const entry *e, report *r, status *error);
