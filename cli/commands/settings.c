#include <stdlib.h>

#include "commands/commands.h"

static int run_settings(UNUSED invocation *call)
{
    settings_print_reference(stdout);
    return EXIT_SUCCESS;
}

const command settings_command = {
    .name = "settings",
    .summary = "Print every program's settings as a Markdown table",
    .run = run_settings,
};
