/* --dry-run: judges each entry by the writer's rules for targets and codes, and looks its code up,
 * but writes nothing. */
#pragma once

#include "api/api.h"
#include "import/report.h"

/* `schemes` are those that the writer allows, comma-separated. */
bool rehearsal_run(api *client, sheet *source, const entry_rules *rules, str schemes,
                   report *outcomes, status *error);
