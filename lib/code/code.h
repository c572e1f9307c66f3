/* What a code may be, and which one a visitor means. Pure. */
#pragma once

#include "base/status.h"

#define CODE_MAX_CHARACTERS 64
#define CODE_MAX_BYTES 256

typedef struct {
    char bytes[CODE_MAX_BYTES];
    size_t len;
} code_text;

static inline str code_str(const code_text *code)
{
    return (str){code->bytes, code->len};
}

/* Whether anyone's alias, and so an alphabet, may hold it. */
static inline bool code_is_plain_character(int32_t character)
{
    return ascii_is_letter(character) || ascii_is_digit(character) || character == '-' ||
           character == '_';
}

/* Whether a route of the service hides it. */
bool code_is_reserved(str code);

/* An admin's alias may also hold '.', '/' and non-ASCII letters, provided that a visit can reach
 * it. An error names the field "alias". */
bool code_check_alias(str alias, bool by_admin, status *error);

/* Finds the code in what follows the base URL's path in a request (without the query): decodes it,
 * and drops the punctuation that messages glue on. A final '+' asks for the preview. Returns false
 * if no link could have that code. Allocates nothing. */
bool code_from_path(str path, code_text *code, bool *preview);
