#include "runtime/health.h"

#include <stdatomic.h>

#include "runtime/log.h"

typedef enum {
    STATE_UNUSED, /* Never reported. */
    STATE_UP,
    STATE_DOWN,
} dependency_state;

static const char *const dependency_names[] = {
    [DEPENDENCY_MYSQL] = "mysql", [DEPENDENCY_REDIS] = "redis", [DEPENDENCY_IDGEN] = "idgen"};

static _Atomic health_phase current_phase;
static atomic_bool wrong_schema;
static _Atomic dependency_state states[COUNT_OF(dependency_names)];

void health_set_phase(health_phase phase)
{
    current_phase = phase;
}

health_phase health_get_phase(void)
{
    return current_phase;
}

void health_set_wrong_schema(bool wrong)
{
    wrong_schema = wrong;
}

bool health_has_wrong_schema(void)
{
    return atomic_load_explicit(&wrong_schema, memory_order_relaxed);
}

const char *health_unready_reason(void)
{
    if (current_phase != HEALTH_SERVING) {
        return current_phase == HEALTH_STARTING ? "starting" : "draining";
    }
    return wrong_schema ? "this release cannot use the database's schema" : NULL;
}

void health_report(dependency which, bool up, const char *cause)
{
    dependency_state state = up ? STATE_UP : STATE_DOWN;
    if (states[which] == state || atomic_exchange(&states[which], state) == state) {
        return;
    }
    if (up) {
        log_info("dependency is up", LOG_TEXT("dependency", dependency_names[which]));
    } else {
        log_warn("dependency is down", LOG_TEXT("dependency", dependency_names[which]),
                 LOG_TEXT("cause", cause));
    }
}

bool health_is_known(dependency which)
{
    return states[which] != STATE_UNUSED;
}

void health_render_metrics(buf *out)
{
    buf_add(out, STR("# HELP segue_dependency_up Whether a dependency that is in use answers.\n"
                     "# TYPE segue_dependency_up gauge\n"));
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        if (health_is_known((dependency)i)) {
            buf_printf(out, "segue_dependency_up{dependency=\"%s\"} %d\n", dependency_names[i],
                       states[i] == STATE_UP);
        }
    }
    buf_printf(out,
               "# HELP segue_ready Whether /readyz answers 200.\n"
               "# TYPE segue_ready gauge\n"
               "segue_ready{version=\"" SEGUE_VERSION "\"} %d\n",
               health_unready_reason() == NULL);
}
