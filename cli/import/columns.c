#include "import/columns.h"

#include "cells/cell.h"
#include "cells/values.h"

#define LONGEST_NAME 64

/* Each kind takes the first of its names that the header has and that no kind before it took. So
 * "link" is the target in a sheet that has no other, and the short link in Bitly's export. A final
 * '*' stands for any ending. */
static const char *const names_of_kind[COLUMN_KIND_COUNT] = {
    [COLUMN_URL] =
        ("longurl,destinationurl,originalurl,targeturl,longlink,originallink,"
         "destinationlink,fullurl,url,target,destination,link,urls,longurls,links,website"),
    [COLUMN_CODE] = "shortcode,code,keyword,alias,customslug,slug,backhalf",
    [COLUMN_SHORT_LINK] = "shorturl,shortlink,shortenedurl,bitlink,link",
    [COLUMN_CUSTOM_LINK] = "customlink,customlinks,custombitlink,custombitlinks",
    [COLUMN_DOMAIN] = "domain",
    [COLUMN_TITLE] = "title",
    [COLUMN_TAGS] = "tags,tag",
    [COLUMN_OWNER] = "owner",
    [COLUMN_EXTERNAL_ID] = "externalid",
    [COLUMN_CREATED_AT] = ("createdat,datecreated,created,createdon,createddate,creationdate,"
                           "timestamp,date"),
    [COLUMN_STARTS_AT] = "startsat,validsince",
    [COLUMN_EXPIRES_AT] = "expiresat,expires,expiry,expirydate,expirationdate,validuntil",
    [COLUMN_DISABLED] = "disabled",
    [COLUMN_FORWARD_QUERY] = "forwardquery",
    [COLUMN_REDIRECT] = "redirect",
    [COLUMN_CLICKS] =
        ("clicks,clicksforalltime,totalclicks,visits,hits,engagementsmax*,engagements*,"
         "totalengagements"),
    [COLUMN_STATUS] = "status",
};

typedef struct {
    char text[LONGEST_NAME];
    size_t len;
    bool taken;
} column_name;

typedef struct {
    column_name all[RECORD_MOST_CELLS];
    size_t count;
} header_names;

/* "Created at (UTC)" becomes "createdat". */
static column_name simplify(str cell)
{
    column_name name = {0};
    cell = value_trim(cell);
    for (size_t i = 0; i < cell.len && cell.data[i] != '(' && name.len < LONGEST_NAME; i++) {
        if (str_starts_with(str_skip(cell, i), STR("\u00a0"))) {
            i++;
        } else if (ascii_is_letter(cell.data[i]) || ascii_is_digit(cell.data[i]) ||
                   (uint8_t)cell.data[i] >= 0x80) {
            name.text[name.len++] = ascii_lower(cell.data[i]);
        }
    }
    return name;
}

static size_t find(const header_names *names, str wanted)
{
    bool any_ending = str_ends_with(wanted, STR("*"));
    wanted.len -= any_ending;
    for (size_t i = 0; i < names->count; i++) {
        str name = {names->all[i].text, names->all[i].len};
        if (!names->all[i].taken &&
            str_equal(any_ending ? str_head(name, wanted.len) : name, wanted)) {
            return i;
        }
    }
    return COLUMN_ABSENT;
}

static bool has(const header_names *names, const char *wanted)
{
    return find(names, str_from(wanted)) != COLUMN_ABSENT;
}

static void claim(columns *layout, header_names *names, column_kind kind, str candidates)
{
    str candidate;
    while (!columns_have(layout, kind) && str_next(&candidates, ',', &candidate)) {
        layout->index[kind] = find(names, candidate);
        if (columns_have(layout, kind)) {
            names->all[layout->index[kind]].taken = true;
            layout->known++;
        }
    }
}

static columns columns_of_nothing(void)
{
    columns layout = {.tag_separators = TAG_SEPARATORS};
    for (column_kind kind = 0; kind < COLUMN_KIND_COUNT; kind++) {
        layout.index[kind] = COLUMN_ABSENT;
    }
    return layout;
}

columns columns_of_list(void)
{
    columns layout = columns_of_nothing();
    layout.index[COLUMN_URL] = 0;
    return layout;
}

/* What a product's export leaves unsaid. */
static void recognise_product(columns *layout, header_names *names)
{
    bool is_shlink = has(names, "shortcode") && has(names, "createdat") && has(names, "visits");
    bool is_dub = has(names, "shortlink") && has(names, "destinationurl");
    bool is_bitly =
        has(names, "datecreated") &&
        (has(names, "customlink*") || has(names, "bitlink") || has(names, "engagements*"));
    bool is_yourls_plugin = has(names, "source") && has(names, "target");
    if (is_shlink || is_dub) {
        layout->tag_separators = is_shlink ? "|" : ",";
    }
    if (is_bitly) {
        layout->usual_date_order = DATE_MONTH_FIRST;
    }
    if (is_yourls_plugin) {
        claim(layout, names, COLUMN_CODE, STR("source"));
    }
}

columns columns_of_header(const record *header, const char *url_name)
{
    header_names names = {.count = header->count};
    for (size_t i = 0; i < header->count; i++) {
        names.all[i] = simplify(header->cells[i]);
    }
    columns layout = columns_of_nothing();
    recognise_product(&layout, &names);
    column_name chosen = simplify(str_from(url_name));
    for (column_kind kind = 0; kind < COLUMN_KIND_COUNT; kind++) {
        bool is_chosen = kind == COLUMN_URL && url_name;
        claim(&layout, &names, kind,
              is_chosen ? (str){chosen.text, chosen.len} : str_from(names_of_kind[kind]));
    }
    /* With no codes beside it, a domain is more likely the target's. */
    if (!columns_have(&layout, COLUMN_CODE) && !columns_have(&layout, COLUMN_SHORT_LINK)) {
        layout.index[COLUMN_DOMAIN] = COLUMN_ABSENT;
    }
    return layout;
}

str columns_exact(const columns *layout, const record *row, column_kind kind)
{
    return cell_unguard(record_cell(row, layout->index[kind]));
}

str columns_value(const columns *layout, const record *row, column_kind kind)
{
    return value_trim(columns_exact(layout, row, kind));
}
