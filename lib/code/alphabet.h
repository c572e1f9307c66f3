/* Numbers spelt in base N, with the characters of code-alphabet as digits. Pure. */
#pragma once

#include "code/code.h"

#define ALPHABET_MIN_SIZE 16
#define ALPHABET_MAX_SIZE 64

typedef unsigned __int128 uint128;

typedef struct {
    char digits[ALPHABET_MAX_SIZE];
    unsigned base;
} alphabet;

/* An error names the setting code-alphabet. */
bool alphabet_parse(alphabet *a, str characters, status *error);

/* How many digits `value` needs, or `least` if that is more. */
size_t alphabet_length(const alphabet *a, uint64_t value, size_t least);

/* Adds the lowest `count` digits of `value` to `code`, the most significant first. */
void alphabet_add_digits(const alphabet *a, uint128 value, size_t count, code_text *code);

/* Sets `code` to all of `value`, padded on the left to `least` digits. */
void alphabet_spell(const alphabet *a, uint64_t value, size_t least, code_text *code);
