/* Telling a file's encoding from its bytes. */
#pragma once

#include <stdio.h>

#include "base/status.h"

#define ENCODING_UTF8 "UTF-8"

/* Reads `file` from its start and returns a name for iconv. Returns NULL for a file that is not
 * text, or that is in a legacy encoding other than Windows-1252: those cannot be told apart. */
const char *encoding_detect(FILE *file, status *error);
