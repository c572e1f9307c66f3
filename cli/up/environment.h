/* Settings reach the services through the environment, which unlike a command line is hidden from
 * other users. */
#pragma once

#include "command.h"

/* Sets the variable of the setting `name`. */
void environment_set(const char *name, const char *value);

/* Its value, or NULL. */
const char *environment_get(const char *name);

/* Whether the user has given the setting a value, directly or in a file. */
bool environment_has(const char *name);

/* Finds a program in PATH or where Debian keeps servers. The error names the package to install. */
const char *environment_find_program(const char *name, const char *package, arena *memory,
                                     status *error);

/* Finds one of Segue's programs in the folder of this one. */
const char *environment_find_sibling(const char *name, arena *memory, status *error);
