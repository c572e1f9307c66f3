#include "commands/commands.h"

static bool run_settings(UNUSED invocation *call, UNUSED status *error)
{
    settings_print_reference(stdout);
    return true;
}

const command settings_command = {
    .name = "settings",
    .summary = "Print every program's settings as a Markdown table",
    .run = run_settings,
};
