/* What this process says of itself to probes, logs and metrics. Any thread. */
#pragma once

#include "base/buf.h"

typedef enum {
    HEALTH_STARTING,
    HEALTH_SERVING,
    HEALTH_DRAINING,
} health_phase;

typedef enum {
    DEPENDENCY_MYSQL,
    DEPENDENCY_REDIS,
    DEPENDENCY_IDGEN,
} dependency;

void health_set_phase(health_phase phase);
health_phase health_get_phase(void);

/* Set while MySQL shows a schema that this release cannot use. Nothing is served meanwhile. */
void health_set_wrong_schema(bool wrong);
bool health_has_wrong_schema(void);

/* NULL if the process is ready, or else why not. A dependency that is down does not count: that
 * would take every replica out of its load balancer at once. */
const char *health_unready_reason(void);

/* Records whether a dependency answers. Cheap to repeat: only a change is logged, with `cause`. */
void health_report(dependency which, bool up, const char *cause);

/* Whether it has been reported at all. */
bool health_is_known(dependency which);

/* Adds the above in Prometheus's text format. A dependency shows once it has been reported. */
void health_render_metrics(buf *out);
