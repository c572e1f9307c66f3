#include "command.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/utf8.h"
#include "help.h"
#include "terminal.h"

const char *option_text(const invocation *call, const char *name)
{
    for (size_t i = call->flag_count; i > 0; i--) {
        if (strcmp(call->flags[i - 1].name, name) == 0) {
            return call->flags[i - 1].value;
        }
    }
    return NULL;
}

bool option_number(const invocation *call, const char *name, uint64_t least, uint64_t most,
                   uint64_t *value, status *error)
{
    const char *text = option_text(call, name);
    if (text && (!str_to_u64(str_from(text), value) || *value < least || *value > most)) {
        return usage_fail(error, "--%s takes a number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
                          name, least, most, text);
    }
    return true;
}

bool option_duration(const invocation *call, const char *name, int64_t *value, status *error)
{
    const char *text = option_text(call, name);
    if (text && !duration_parse(str_from(text), value)) {
        return usage_fail(error, "--%s takes a duration such as 90s, 12h or 30d, not \"%s\"", name,
                          text);
    }
    return true;
}

bool usage_blame(status *error)
{
    snprintf(error->reason, sizeof error->reason, "%s", USAGE_REASON);
    return false;
}

/* ---- Reading the arguments ---- */

typedef enum {
    FLAG_UNKNOWN,
    FLAG_SWITCH,
    FLAG_WITH_VALUE,
    FLAG_SETTING_SWITCH
} flag_kind;

const setting *setting_named(const char *name, unsigned programs)
{
    for (const setting *row = settings_table; row->name; row++) {
        if ((row->programs & programs) && strcmp(row->name, name) == 0) {
            return row;
        }
    }
    return NULL;
}

static flag_kind flag_kind_of(const command *chosen, const char *name)
{
    for (size_t group = 0; group < COMMAND_OPTION_GROUPS; group++) {
        for (const option *row = chosen->options[group]; row && row->name; row++) {
            if (strcmp(row->name, name) == 0) {
                return row->value ? FLAG_WITH_VALUE : FLAG_SWITCH;
            }
        }
    }
    const setting *row = setting_named(name, chosen->loads | chosen->forwards);
    if (!row) {
        return FLAG_UNKNOWN;
    }
    return row->type == SETTING_SWITCH ? FLAG_SETTING_SWITCH : FLAG_WITH_VALUE;
}

/* Refuses a flag such as -o or --tags, and names the option that it resembles. */
static bool refuse_flag(const command *chosen, const char *dashes, str name, status *error)
{
    for (size_t group = 0; group < COMMAND_OPTION_GROUPS && name.len; group++) {
        for (const option *row = chosen->options[group]; row && row->name; row++) {
            str known = str_from(row->name);
            if (str_starts_with(known, name) || str_starts_with(name, known)) {
                return usage_fail(error, "unknown flag %s%.*s; did you mean --%s?", dashes,
                                  STR_ARG(name), row->name);
            }
        }
    }
    return usage_fail(error, "unknown flag %s%.*s", dashes, STR_ARG(name));
}

/* Reads the flag at `*cursor`, and moves on to its value if that is an argument of its own. */
static bool read_flag(invocation *call, char ***cursor, status *error)
{
    str spelled;
    str attached;
    bool has_value = str_cut(str_skip(str_from(**cursor), 2), '=', &spelled, &attached);
    const char *name = arena_cstr(&call->memory, spelled);
    const char *value = has_value ? arena_cstr(&call->memory, attached) : "true";

    flag_kind kind = flag_kind_of(call->command, name);
    if (kind == FLAG_UNKNOWN) {
        return refuse_flag(call->command, "--", spelled, error);
    }
    if (kind == FLAG_SWITCH && has_value) {
        return usage_fail(error, "--%s takes no value", name);
    }
    if (kind == FLAG_WITH_VALUE && !has_value) {
        value = *++*cursor;
        if (!value) {
            return usage_fail(error, "--%s needs a value", name);
        }
    }
    call->flags[call->flag_count++] = (flag){name, value};
    return true;
}

static bool is_help(const char *argument)
{
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

/* A code may start with a dash, so "-o" is taken for a flag only once there are operands to spare.
 */
static bool refuse_surplus(const invocation *call, status *error)
{
    for (size_t i = 0; i < call->operand_count; i++) {
        str name = str_from(call->operands[i]);
        if (str_take_prefix(&name, STR("-")) && name.len) {
            return refuse_flag(call->command, "-", name, error);
        }
    }
    return usage_fail(error, "unexpected argument \"%s\"", call->operands[call->command->most]);
}

static bool read_arguments(invocation *call, char **arguments, bool *wants_help, status *error)
{
    bool flags_ended = false;
    for (char **cursor = arguments; *cursor; cursor++) {
        if (!flags_ended && is_help(*cursor)) {
            *wants_help = true;
            return true;
        }
        if (flags_ended || !str_starts_with(str_from(*cursor), STR("--"))) {
            call->operands[call->operand_count++] = *cursor;
        } else if (strcmp(*cursor, "--") == 0) {
            flags_ended = true;
        } else if (!read_flag(call, &cursor, error)) {
            return false;
        }
    }
    const command *chosen = call->command;
    if (call->operand_count < chosen->least) {
        return usage_fail(error, "%s needs %s", chosen->name, chosen->operands);
    }
    return call->operand_count <= chosen->most || refuse_surplus(call, error);
}

static bool load_settings(invocation *call, status *error)
{
    char **arguments = ARENA_ARRAY(&call->memory, char *, call->flag_count + 2);
    int count = 0;
    arguments[count++] = "segue";
    buf spelled = {0};
    for (const flag *given = call->flags; given < call->flags + call->flag_count; given++) {
        if (setting_named(given->name, call->command->loads)) {
            spelled.len = 0;
            buf_printf(&spelled, "--%s=%s", given->name, given->value);
            arguments[count++] = arena_cstr(&call->memory, buf_str(&spelled));
        }
    }
    buf_free(&spelled);
    return settings_load(&call->settings, call->command->loads, &count, arguments, error);
}

/* JSON would turn bad bytes into U+FFFD, and a link would be stored that nobody asked for. */
static bool check_text(const invocation *call, status *error)
{
    const char *operands = call->command->operands;
    for (size_t i = 0; i < call->operand_count && strcmp(operands, "FILE") != 0; i++) {
        if (!utf8_valid(str_from(call->operands[i]))) {
            return usage_fail(error, "%s is not valid UTF-8", operands);
        }
    }
    for (const flag *given = call->flags; given < call->flags + call->flag_count; given++) {
        if (strcmp(given->name, "output") != 0 && !utf8_valid(str_from(given->value))) {
            return usage_fail(error, "--%s is not valid UTF-8", given->name);
        }
    }
    return true;
}

static bool run_invocation(invocation *call, char **arguments, status *error)
{
    bool wants_help = false;
    if (!read_arguments(call, arguments, &wants_help, error)) {
        return false;
    }
    if (wants_help) {
        help_print_command(stdout, call->command);
        return true;
    }
    if (call->command->loads && !load_settings(call, error)) {
        return usage_blame(error);
    }
    if (call->command->loads & PROGRAM_CLIENT) {
        if (!check_text(call, error)) {
            return false;
        }
        call->api = api_new(call->settings.api_url, call->settings.api_key, error);
        if (!call->api) {
            return usage_blame(error);
        }
    }
    return call->command->run(call, error);
}

static int report_failure(const invocation *call, const status *error)
{
    fflush(stdout);
    terminal_line(stderr, "segue: %s", error->message);
    if (strcmp(error->reason, USAGE_REASON) != 0) {
        return EXIT_FAILURE;
    }
    fprintf(stderr, "Try `segue %s --help`.\n", call->command->name);
    return EXIT_USAGE;
}

static int run_command(const command *chosen, size_t count, char **arguments)
{
    invocation call = {.command = chosen};
    call.operands = ARENA_ARRAY(&call.memory, const char *, count + 1);
    call.flags = ARENA_ARRAY(&call.memory, flag, count + 1);

    status error = {0};
    int exit_status = EXIT_SUCCESS;
    if (!run_invocation(&call, arguments, &error)) {
        exit_status = report_failure(&call, &error);
    }
    api_free(call.api);
    settings_free(&call.settings);
    arena_free(&call.memory);
    return exit_status;
}

/* ---- Choosing the command ---- */

/* How many of `words` spell the command's name; 0 if they do not. */
static int words_matched(const command *candidate, char **words)
{
    str rest = str_from(candidate->name);
    str word;
    int count = 0;
    while (str_next(&rest, ' ', &word)) {
        if (!words[count] || !str_is(word, words[count])) {
            return 0;
        }
        count++;
    }
    return count;
}

static bool is_group(const command *const *commands, const char *word)
{
    for (; *commands; commands++) {
        str group;
        str action;
        if (str_cut(str_from((*commands)->name), ' ', &group, &action) && str_is(group, word)) {
            return true;
        }
    }
    return false;
}

static int explain_commands(const command *const *commands, char **words)
{
    const char *group = words[0] && is_group(commands, words[0]) ? *words++ : "";
    if (words[0] && (is_help(words[0]) || strcmp(words[0], "help") == 0)) {
        help_print_commands(stdout, commands, group);
        return EXIT_SUCCESS;
    }
    if (words[0]) {
        terminal_line(stderr, "segue: unknown %s \"%s\"", words[0][0] == '-' ? "flag" : "command",
                      words[0]);
    }
    help_print_commands(stderr, commands, group);
    return EXIT_USAGE;
}

static int choose_and_run(const command *const *commands, int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "--version") == 0) {
        puts("segue " SEGUE_VERSION);
        return EXIT_SUCCESS;
    }
    if (argc > 1 && strcmp(argv[1], "help") == 0) {
        argv[1] = "--help";
    }
    /* Options may come before the command's name. */
    for (int start = 1; start < argc && (start == 1 || argv[1][0] == '-'); start++) {
        for (const command *const *candidate = commands; *candidate; candidate++) {
            int words = words_matched(*candidate, argv + start);
            if (words) {
                memmove(argv + 1 + words, argv + 1, (size_t)(start - 1) * sizeof *argv);
                return run_command(*candidate, (size_t)argc, argv + 1 + words);
            }
        }
    }
    return explain_commands(commands, argv + 1);
}

int command_dispatch(const command *const *commands, int argc, char **argv)
{
    int exit_status = argc > 0 ? choose_and_run(commands, argc, argv) : EXIT_USAGE;
    if (exit_status == EXIT_SUCCESS && (fflush(stdout) != 0 || ferror(stdout))) {
        fprintf(stderr, "segue: cannot write to standard output: %s\n", strerror(errno));
        return EXIT_FAILURE;
    }
    return exit_status;
}
