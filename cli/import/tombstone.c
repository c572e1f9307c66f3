#include "import/tombstone.h"

#include "api/answer.h"
#include "api/request.h"

static bool is_deleted(api *client, const char *code)
{
    status why = {0};
    api_request resolve = {.path = "/resolve", .query = {{"link", code}}};
    return !request_bytes(client, &resolve, NULL, &why) && strcmp(why.reason, "deleted") == 0;
}

bool tombstone_leave(api *client, const entry *e, report *r, status *error)
{
    const char *code = e->request.alias;
    /* Creating it again would bring it back. */
    if (is_deleted(client, code)) {
        report_entry(r, e, OUTCOME_EXISTING, "");
        return true;
    }
    if (request_bytes(client, &(api_request){"POST", "/links", .body = &e->request.base}, NULL,
                      error) &&
        request_bytes(client, &(api_request){"DELETE", "/links", code}, NULL, error)) {
        report_entry(r, e, OUTCOME_DELETED, "");
        return true;
    }
    if (answer_may_change(error)) {
        return false;
    }
    report_entry(r, e, OUTCOME_FAILED, error->message);
    return true;
}
