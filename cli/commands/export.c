#include <inttypes.h>
#include <unistd.h>

#include "api/answer.h"
#include "cells/cell.h"
#include "cells/values.h"
#include "commands/commands.h"
#include "commands/listing.h"
#include "commands/output.h"
#include "progress.h"
#include "terminal.h"
#include "text.h"

/* All that an import can restore, and nothing else: so an export of the copy is the same file. */
#define HEADER                                                                                \
    "code,url,title,tags,owner,external_id,created_at,starts_at,expires_at,disabled,forward_" \
    "query,"                                                                                  \
    "redirect,clicks"

typedef struct {
    bool with_short_links;
    bool to_terminal;
    bool has_begun;
    size_t count;
    buf text;
    progress bar;
} exporter;

static void add_link(exporter *e, const Segue__V1__Link *link, arena *memory)
{
    const char *cells[] = {
        link->code,
        link->url,
        link->title,
        value_write_tags((tag_list){link->tags, link->n_tags}, memory),
        link->owner,
        link->external_id,
        text_moment(memory, answer_moment(link->created_at)),
        text_moment(memory, answer_moment(link->starts_at)),
        text_moment(memory, answer_moment(link->expires_at)),
        link->disabled ? "true" : "false",
        link->forward_query ? "true" : "false",
        link->redirect,
        text_printf(memory, "%" PRIu64, link->clicks),
        link->short_url,
    };
    size_t count = COUNT_OF(cells) - !e->with_short_links;
    for (size_t i = 0; i < count; i++) {
        cell_write(&e->text, str_from(cells[i]), i + 1 < count ? ',' : '\n');
    }
}

static void write_text(exporter *e)
{
    str rest = buf_str(&e->text);
    str line;
    while (e->to_terminal && str_next(&rest, '\n', &line)) {
        terminal_line(stdout, "%.*s", STR_ARG(line));
    }
    fwrite(rest.data ? rest.data : "", 1, rest.len, stdout);
    e->text.len = 0;
}

static bool on_page(const Segue__V1__ListResponse *page, arena *memory, void *context)
{
    exporter *e = context;
    if (!e->has_begun) {
        buf_printf(&e->text, HEADER "%s\n", e->with_short_links ? ",short_url" : "");
        e->has_begun = true;
    }
    for (size_t i = 0; i < page->n_links; i++) {
        add_link(e, page->links[i], memory);
    }
    write_text(e);
    e->count += page->n_links;
    if (!e->to_terminal) {
        progress_show(&e->bar, "Exporting", PROGRESS_UNKNOWN, e->count);
    }
    return !ferror(stdout);
}

static bool run_export(invocation *call, status *error)
{
    if (output_is_json(call)) {
        return list_print(call, UINT64_MAX, error);
    }
    exporter e = {option_given(call, "short-urls"), isatty(STDOUT_FILENO), .bar = progress_begin()};
    bool exported = listing_walk(call, NULL, UINT64_MAX, on_page, &e, error);
    progress_clear(&e.bar);
    buf_free(&e.text);
    return exported;
}

static const option export_options[] = {
    {"short-urls", NULL, "Add a column with each short link"},
    {0},
};

const command export_command = {
    .name = "export",
    .summary = "Write links as CSV to standard output",
    .details = "`segue import` reads the file back. An admin key exports every owner's links.",
    .options = {filter_options, export_options, json_options},
    .loads = PROGRAM_CLIENT,
    .run = run_export,
};
