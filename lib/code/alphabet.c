#include "code/alphabet.h"

bool alphabet_parse(alphabet *a, str characters, status *error)
{
    if (characters.len < ALPHABET_MIN_SIZE || characters.len > ALPHABET_MAX_SIZE) {
        return status_invalid(error, "invalid_setting", "code-alphabet",
                              "code-alphabet must spell out %d to %d characters, not %zu",
                              ALPHABET_MIN_SIZE, ALPHABET_MAX_SIZE, characters.len);
    }
    for (size_t i = 0; i < characters.len; i++) {
        char c = characters.data[i];
        if (!code_is_plain_character(c)) {
            return status_invalid(error, "invalid_setting", "code-alphabet",
                                  "code-alphabet may hold only A-Z a-z 0-9 - _, and character %zu "
                                  "is none of them",
                                  i + 1);
        }
        if (str_find_char(characters, c) != i) {
            return status_invalid(error, "invalid_setting", "code-alphabet",
                                  "code-alphabet holds '%c' twice", c);
        }
        a->digits[i] = c;
    }
    a->base = (unsigned)characters.len;
    return true;
}

size_t alphabet_length(const alphabet *a, uint64_t value, size_t least)
{
    size_t length = 1;
    for (; value >= a->base; value /= a->base) {
        length++;
    }
    return MAX(length, least);
}

void alphabet_add_digits(const alphabet *a, uint128 value, size_t count, code_text *code)
{
    CHECK(code->len + count <= CODE_MAX_CHARACTERS);
    for (size_t i = count; i-- > 0; value /= a->base) {
        code->bytes[code->len + i] = a->digits[value % a->base];
    }
    code->len += count;
}

void alphabet_spell(const alphabet *a, uint64_t value, size_t least, code_text *code)
{
    code->len = 0;
    alphabet_add_digits(a, value, alphabet_length(a, value, least), code);
}
