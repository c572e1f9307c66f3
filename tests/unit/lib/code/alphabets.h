#pragma once

#include "code/alphabet.h"
#include "unit.h"

#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"
#define BASE_16 DIGITS "abcdef"
#define BASE_62 UPPER LOWER DIGITS
#define BASE_64 BASE_62 "-_"

static inline alphabet alphabet_of(str characters)
{
    alphabet a = {0};
    assert_true(alphabet_parse(&a, characters, &(status){0}));
    return a;
}

/* The number that `code` spells. */
static inline uint64_t value_of(const alphabet *a, const code_text *code)
{
    uint64_t value = 0;
    for (size_t i = 0; i < code->len; i++) {
        size_t digit = str_find_char((str){a->digits, a->base}, code->bytes[i]);
        assert_true(digit < a->base);
        value = value * a->base + digit;
    }
    return value;
}
