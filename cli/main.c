#include "commands/commands.h"

static const command *const commands[] = {
    &up_command,
    &migrate_command,
    &settings_command,
    NULL,
};

int main(int argc, char **argv)
{
    return command_dispatch(commands, argc, argv);
}
