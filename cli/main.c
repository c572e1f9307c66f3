#include "commands/commands.h"

static const command *const commands[] = {
    &up_command,         &shorten_command,     &get_command,         &resolve_command,
    &edit_command,       &delete_command,      &list_command,        &stats_command,
    &qr_command,         &import_command,      &export_command,      &keys_create_command,
    &keys_list_command,  &keys_revoke_command, &hosts_block_command, &hosts_unblock_command,
    &hosts_list_command, &migrate_command,     &settings_command,    NULL,
};

int main(int argc, char **argv)
{
    return command_dispatch(commands, argc, argv);
}
