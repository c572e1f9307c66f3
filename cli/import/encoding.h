/* Telling a file's encoding from its bytes. */
#pragma once

#include <stdio.h>

#include "base/status.h"

#define ENCODING_UTF8 "UTF-8"
/* What a file is taken for if its bytes prove no other encoding. */
#define ENCODING_GUESS "WINDOWS-1252"

/* Reads `file` from its start and returns a name for iconv. Returns NULL for a file that is not
 * text, or that is in a legacy encoding other than Windows-1252: those cannot be told apart. */
const char *encoding_detect(FILE *file, status *error);
