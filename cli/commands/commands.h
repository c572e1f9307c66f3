/* Every command of `segue`. main.c lists them in the order of --help. */
#pragma once

#include "command.h"

extern const command up_command, migrate_command, settings_command;
