/* Makes the sheet's links through the batch API. Several batches are with the writer while the next
 * is read, and entries are reported in the order of the file. */
#pragma once

#include "api/api.h"
#include "import/report.h"

/* A bad row is only reported. It fails if the writer refuses a whole batch or stays out of reach.
 */
bool sender_run(api *client, sheet *source, const entry_rules *rules, int64_t patience, report *r,
                status *error);
