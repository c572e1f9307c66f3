/* grpc.health.v1, which says what /readyz says and needs no key. */
#include "runtime/health.h"

#include "grpc/health/v1/health.pb-c.h"
#include "rpc/grpc/stream.h"

#define CHECK_PATH "/grpc.health.v1.Health/Check"
#define WATCH_PATH "/grpc.health.v1.Health/Watch"
#define WATCH_INTERVAL (200 * MILLISECOND)
#define MAX_WATCHES 10000

#define SERVING GRPC__HEALTH__V1__HEALTH_CHECK_RESPONSE__SERVING_STATUS__SERVING
#define NOT_SERVING GRPC__HEALTH__V1__HEALTH_CHECK_RESPONSE__SERVING_STATUS__NOT_SERVING
#define SERVICE_UNKNOWN GRPC__HEALTH__V1__HEALTH_CHECK_RESPONSE__SERVING_STATUS__SERVICE_UNKNOWN

typedef Grpc__Health__V1__HealthCheckResponse__ServingStatus serving_status;

typedef struct health_watch {
    timer *poll;
    serving_status told;
} health_watch;

static size_t watch_count;

static serving_status current_status(void)
{
    return health_unready_reason() ? NOT_SERVING : SERVING;
}

static void send_status(grpc_stream *stream, serving_status value)
{
    Grpc__Health__V1__HealthCheckResponse response = GRPC__HEALTH__V1__HEALTH_CHECK_RESPONSE__INIT;
    response.status = value;
    grpc_response_add(stream, &response.base);
}

static void tell_watcher(grpc_stream *stream, serving_status value)
{
    if (stream->watch->told != value && stream->watch->told != SERVICE_UNKNOWN) {
        stream->watch->told = value;
        send_status(stream, value);
    }
}

static void on_poll(void *stream)
{
    tell_watcher(stream, current_status());
}

static void start_watch(grpc_stream *stream, bool is_known)
{
    if (watch_count >= MAX_WATCHES) {
        status error;
        (void)status_unavailable(&error, "overloaded", "at most 10,000 clients may watch");
        grpc_response_end(stream, &error);
        return;
    }
    watch_count++;
    buf_free(&stream->request);
    stream->phase = GRPC_WATCHING;
    stream->watch = ARENA_NEW(&stream->memory, health_watch);
    stream->watch->poll = timer_new(stream->connection->loop, on_poll, stream);
    timer_repeat(stream->watch->poll, WATCH_INTERVAL);
    tell_watcher(stream, is_known ? current_status() : SERVICE_UNKNOWN);
}

bool grpc_health_has_path(str path)
{
    return str_is(path, CHECK_PATH) || str_is(path, WATCH_PATH);
}

void grpc_health_serve(grpc_stream *stream, str request)
{
    status outcome = {0};
    arena memory = {0};
    const Grpc__Health__V1__HealthCheckRequest *asked = wire_read(
        &grpc__health__v1__health_check_request__descriptor, request, NULL, &memory, &outcome);
    bool is_known = asked && (!*asked->service || rpc_router_has_service(stream->connection->router,
                                                                         str_from(asked->service)));
    arena_free(&memory);
    if (status_ok(&outcome) && str_is(stream->headers.path, WATCH_PATH)) {
        start_watch(stream, is_known);
        return;
    }
    if (is_known) {
        send_status(stream, current_status());
    } else if (status_ok(&outcome)) {
        status_set(&outcome, STATUS_NOT_FOUND, "unknown_service", "service",
                   "no such service here");
    }
    grpc_response_end(stream, &outcome);
}

void grpc_health_end_watch(grpc_stream *stream)
{
    tell_watcher(stream, NOT_SERVING);
    grpc_health_forget_watch(stream);
    status error = rpc_shutting_down();
    grpc_response_end(stream, &error);
}

void grpc_health_forget_watch(grpc_stream *stream)
{
    if (stream->watch) {
        timer_free(stream->watch->poll);
        stream->watch = NULL;
        watch_count--;
    }
}
