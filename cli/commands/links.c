/* The commands about one link: shorten, get, resolve, edit and delete. */
#include <inttypes.h>

#include "api/answer.h"
#include "commands/commands.h"
#include "commands/link_options.h"
#include "commands/output.h"
#include "terminal.h"
#include "text.h"

static const char *state_of(invocation *call, const Segue__V1__Link *link)
{
    const char *hindrance = output_hindrance(link);
    if (hindrance) {
        return hindrance;
    }
    status why = {0};
    api_request resolve = {.path = "/resolve", .query = {{"link", link->code}}};
    return request_bytes(call->api, &resolve, NULL, &why)
               ? "active"
               : arena_cstr(&call->memory, str_from(why.message));
}

static void print_link(invocation *call, const void *answer)
{
    const Segue__V1__Link *link = answer;
    arena *memory = &call->memory;
    const char *const rows[][2] = {
        {"Short link", link->short_url},
        {"Target", link->url},
        {"State", state_of(call, link)},
        {"Title", link->title},
        {"Tags", text_join(memory, link->tags, link->n_tags, ", ")},
        {"Owner", link->owner},
        {"External ID", link->external_id},
        {"Created", text_moment(memory, answer_moment(link->created_at))},
        {"Updated", text_moment(memory, answer_moment(link->updated_at))},
        {"Starts", text_moment(memory, answer_moment(link->starts_at))},
        {"Expires", text_moment(memory, answer_moment(link->expires_at))},
        {"Redirect", link->redirect},
        {"Query", link->forward_query ? "forwarded" : ""},
        {"Clicks", text_printf(memory, "%" PRIu64, link->clicks)},
        {"Last click", text_moment(memory, answer_moment(link->last_click_at))},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i][1][0]) {
            terminal_line(stdout, "%-12s %s", rows[i][0], rows[i][1]);
        }
    }
}

/* ---- shorten ---- */

static void print_short_link(invocation *call, const void *answer)
{
    const Segue__V1__Link *link = answer;
    bool is_named = option_given(call, "alias") || option_given(call, "external-id");
    if (is_named && !api_just_created(call->api)) {
        fputs("note: the link already exists and was left as it is; `segue edit` changes it\n",
              stderr);
    }
    const char *hindrance = output_hindrance(link);
    if (hindrance) {
        fprintf(stderr, "note: the link is %s\n", hindrance);
    }
    terminal_line(stdout, "%s", link->short_url);
}

static bool run_shorten(invocation *call, status *error)
{
    link_choices choices;
    if (!link_options_read(call, &choices, error)) {
        return false;
    }
    Segue__V1__ShortenRequest body = SEGUE__V1__SHORTEN_REQUEST__INIT;
    body.url = (char *)call->operands[0];
    body.alias = option_field(call, "alias");
    body.external_id = option_field(call, "external-id");
    body.force_new = option_given(call, "force-new");
    body.owner = option_field(call, "owner");
    body.title = choices.title;
    body.tags = choices.tags.items;
    body.n_tags = choices.tags.count;
    body.starts_at = choices.starts_at;
    body.expires_at = choices.expires_at;
    if (choices.has_ttl || (option_given(call, "expires-at") && !choices.expires_at)) {
        body.ttl_case = SEGUE__V1__SHORTEN_REQUEST__TTL_TTL_SECONDS;
        body.ttl_seconds = choices.ttl_seconds;
    }
    body.disabled = option_given(call, "disable");
    body.forward_query = option_given(call, "forward-query");
    body.redirect = choices.redirect;
    return output_answer(call, &(api_request){"POST", "/links", .body = &body.base},
                         &segue__v1__link__descriptor, print_short_link, error);
}

static const option shorten_options[] = {
    {"alias", "CODE", "The code to use in place of a generated one"},
    {"external-id", "ID", "Your own name for the link, which makes a repeat safe"},
    {"force-new", NULL, "Make a new link even if the URL has one"},
    {"owner", "OWNER", "Make it another owner's (needs an admin key)"},
    {0},
};

const command shorten_command = {
    .name = "shorten",
    .operands = "URL",
    .least = 1,
    .most = 1,
    .summary = "Make a short link and print it",
    .details = "Without options, a URL that you have shortened before gets the same link.",
    .options = {shorten_options, link_options, json_options},
    .loads = PROGRAM_CLIENT,
    .run = run_shorten,
};

/* ---- get and resolve ---- */

static bool run_get(invocation *call, status *error)
{
    const char *code = operand_code(call, call->operands[0], error);
    return code && output_answer(call, &(api_request){"GET", "/links", code},
                                 &segue__v1__link__descriptor, print_link, error);
}

const command get_command = {
    .name = "get",
    .operands = "LINK",
    .least = 1,
    .most = 1,
    .summary = "Show one of your links, by its code or short link",
    .options = {json_options},
    .loads = PROGRAM_CLIENT,
    .run = run_get,
};

static void print_target(UNUSED invocation *call, const void *answer)
{
    terminal_line(stdout, "%s", ((const Segue__V1__ResolveResponse *)answer)->url);
}

static bool run_resolve(invocation *call, status *error)
{
    api_request request = {.path = "/resolve", .query = {{"link", call->operands[0]}}};
    return output_answer(call, &request, &segue__v1__resolve_response__descriptor, print_target,
                         error);
}

const command resolve_command = {
    .name = "resolve",
    .operands = "LINK",
    .least = 1,
    .most = 1,
    .summary = "Print where anyone's link goes, without counting a click",
    .options = {json_options},
    .loads = PROGRAM_CLIENT,
    .run = run_resolve,
};

/* ---- edit ---- */

static const struct {
    char *field;
    const char *option;
    const char *opposite;
} editable[] = {
    {"url", "url"},
    {"title", "title"},
    {"tags", "tag"},
    {"starts_at", "starts-at"},
    {"expires_at", "expires-at"},
    {"ttl_seconds", "ttl"},
    {"redirect", "redirect"},
    {"disabled", "disable", "enable"},
    {"forward_query", "forward-query", "no-forward-query"},
};

static bool read_mask(invocation *call, Google__Protobuf__FieldMask *mask, status *error)
{
    mask->paths = ARENA_ARRAY(&call->memory, char *, COUNT_OF(editable));
    for (size_t i = 0; i < COUNT_OF(editable); i++) {
        bool given = option_given(call, editable[i].option);
        bool opposed = editable[i].opposite && option_given(call, editable[i].opposite);
        if (given && opposed) {
            return usage_fail(error, "give --%s or --%s, not both", editable[i].option,
                              editable[i].opposite);
        }
        if (given || opposed) {
            mask->paths[mask->n_paths++] = editable[i].field;
        }
    }
    return mask->n_paths || usage_fail(error, "say what to change, such as --url or --title");
}

static bool run_edit(invocation *call, status *error)
{
    Google__Protobuf__FieldMask mask = GOOGLE__PROTOBUF__FIELD_MASK__INIT;
    link_choices choices;
    if (!read_mask(call, &mask, error) || !link_options_read(call, &choices, error)) {
        return false;
    }
    Segue__V1__UpdateRequest body = SEGUE__V1__UPDATE_REQUEST__INIT;
    body.update_mask = &mask;
    body.url = option_field(call, "url");
    body.title = choices.title;
    body.tags = choices.tags.items;
    body.n_tags = choices.tags.count;
    body.starts_at = choices.starts_at;
    body.expires_at = choices.expires_at;
    if (choices.has_ttl) {
        body.ttl_case = SEGUE__V1__UPDATE_REQUEST__TTL_TTL_SECONDS;
        body.ttl_seconds = choices.ttl_seconds;
    }
    body.disabled = option_given(call, "disable");
    body.forward_query = option_given(call, "forward-query");
    body.redirect = choices.redirect;

    const char *code = operand_code(call, call->operands[0], error);
    return code && output_answer(call, &(api_request){"PATCH", "/links", code, .body = &body.base},
                                 &segue__v1__link__descriptor, print_link, error);
}

static const option retarget_options[] = {
    {"url", "URL", "A new target"},
    {0},
};

static const option undo_options[] = {
    {"enable", NULL, "Undo --disable"},
    {"no-forward-query", NULL, "Undo --forward-query"},
    {0},
};

const command edit_command = {
    .name = "edit",
    .operands = "LINK",
    .least = 1,
    .most = 1,
    .summary = "Change a link",
    .details = "What is not named stays as it is. An empty value clears: --title '', --tag '',\n"
               "--expires-at ''. The tags given replace all the old ones.",
    .options = {retarget_options, link_options, undo_options, json_options},
    .loads = PROGRAM_CLIENT,
    .run = run_edit,
};

/* ---- delete ---- */

static bool run_delete(invocation *call, status *error)
{
    const char *code = operand_code(call, call->operands[0], error);
    return code && output_done(call, &(api_request){"DELETE", "/links", code}, "Deleted", error);
}

const command delete_command = {
    .name = "delete",
    .operands = "LINK",
    .least = 1,
    .most = 1,
    .summary = "Delete a link; its code answers 410 and goes to nobody else",
    .options = {json_options},
    .loads = PROGRAM_CLIENT,
    .run = run_delete,
};
