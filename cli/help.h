/* --help, made from the commands' tables. */
#pragma once

#include "command.h"

/* Lists the commands whose names start with `prefix`. */
void help_print_commands(FILE *out, const command *const *commands, const char *prefix);

void help_print_command(FILE *out, const command *described);
