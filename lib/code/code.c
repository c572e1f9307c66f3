#include "code/code.h"

#include <unicode/uchar.h>

#include "base/utf8.h"

/* What sentences, brackets, quotes and Markdown leave at the end of a link. */
#define ASCII_TAIL "./,;:!?)]}>'\"*"

static bool is_extra_letter(int32_t character)
{
    /* Marks too: many scripts cannot spell a word without them. */
    return character >= 0x80 &&
           (U_GET_GC_MASK(character) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_ND_MASK));
}

static bool is_separator(int32_t character)
{
    return character == '.' || character == '/';
}

/* CJK text has no spaces, so its punctuation is all that parts a link from the next sentence. */
static bool is_wide_punctuation(int32_t character)
{
    if (character < 0x80) {
        return false;
    }
    UBlockCode block = ublock_getCode(character);
    return u_ispunct(character) || block == UBLOCK_CJK_SYMBOLS_AND_PUNCTUATION ||
           block == UBLOCK_HALFWIDTH_AND_FULLWIDTH_FORMS;
}

bool code_is_reserved(str code)
{
    static const char *const routes[] = {"api", "healthz", "readyz", "metrics"};
    str first_segment = str_head(code, str_find_char(code, '/'));
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (str_is(first_segment, routes[i])) {
            return true;
        }
    }
    return false;
}

static bool check_characters(str alias, bool by_admin, status *error)
{
    for (size_t position = 1; alias.len > 0; position++) {
        int32_t character = utf8_next(&alias);
        if (code_is_plain_character(character) ||
            (by_admin && (is_separator(character) || is_extra_letter(character)))) {
            continue;
        }
        return status_invalid(error, "invalid_alias", "alias",
                              "alias may hold only %s, and character %zu is none of them",
                              by_admin ? "letters, digits and - _ . /" : "A-Z a-z 0-9 - _",
                              position);
    }
    return true;
}

/* Browsers resolve "." and "..", proxies merge slashes, and code_from_path drops a tail. */
static bool is_reachable(str alias)
{
    if (is_separator(alias.data[alias.len - 1])) {
        return false;
    }
    for (str segment; str_next(&alias, '/', &segment);) {
        if (segment.len == 0 || str_is(segment, ".") || str_is(segment, "..")) {
            return false;
        }
    }
    return true;
}

bool code_check_alias(str alias, bool by_admin, status *error)
{
    if (alias.len == 0 || alias.len > CODE_MAX_BYTES || utf8_length(alias) > CODE_MAX_CHARACTERS) {
        return status_invalid(error, "invalid_alias", "alias", "alias must have 1 to %d characters",
                              CODE_MAX_CHARACTERS);
    }
    if (!check_characters(alias, by_admin, error)) {
        return false;
    }
    if (!is_reachable(alias)) {
        return status_invalid(error, "invalid_alias", "alias",
                              "no visit could reach this alias: it must not end in . or /, or have "
                              "a part between slashes that is empty, . or ..");
    }
    if (code_is_reserved(alias)) {
        return status_invalid(error, "reserved_alias", "alias",
                              "alias \"%.*s\" is reserved for a route of the service",
                              STR_ARG(alias));
    }
    return true;
}

/* Takes one byte, raw or as %XX, off the front of a non-empty `path`. */
static char take_byte(str *path)
{
    int high = path->data[0] == '%' && path->len >= 3 ? ascii_hex_value(path->data[1]) : -1;
    int low = high >= 0 ? ascii_hex_value(path->data[2]) : -1;
    char byte = (char)(low >= 0 ? high * 16 + low : path->data[0]);
    *path = str_skip(*path, low >= 0 ? 3 : 1);
    return byte;
}

typedef struct {
    int32_t value; /* Or UTF8_INVALID. */
    char bytes[U8_MAX_LENGTH];
    size_t len;
} path_character;

static path_character take_character(str *path)
{
    path_character character = {.bytes = {take_byte(path)}, .len = 1};
    size_t length = 1 + (size_t)U8_COUNT_TRAIL_BYTES(character.bytes[0]);
    while (character.len < length && path->len > 0) {
        character.bytes[character.len++] = take_byte(path);
    }
    character.value = utf8_next(&(str){character.bytes, character.len});
    return character;
}

/* Copies the longest run of what an alias may hold, less the dots and slashes that end it, and
 * leaves the rest in `path`. Returns false if that is too long for a code. */
static bool take_code(str *path, code_text *code)
{
    size_t length = 0;
    while (length < MIN(path->len, CODE_MAX_CHARACTERS) &&
           code_is_plain_character(path->data[length])) {
        code->bytes[length] = path->data[length];
        length++;
    }
    code->len = length;
    *path = str_skip(*path, length);

    size_t characters = length;
    for (str rest = *path; rest.len > 0; characters++) {
        path_character next = take_character(&rest);
        bool can_end = code_is_plain_character(next.value) || is_extra_letter(next.value);
        if (!can_end && !is_separator(next.value)) {
            break;
        }
        if (characters == CODE_MAX_CHARACTERS) {
            return !can_end;
        }
        memcpy(code->bytes + length, next.bytes, next.len);
        length += next.len;
        if (can_end) {
            code->len = length;
            *path = rest;
        }
    }
    return true;
}

bool code_from_path(str path, code_text *code, bool *preview)
{
    *preview = false;
    if (!take_code(&path, code)) {
        return false;
    }
    while (path.len > 0) {
        int32_t character = take_character(&path).value;
        if (is_wide_punctuation(character)) {
            break;
        }
        if (character == '+') {
            *preview = true;
        } else if (character <= 0 || character >= 0x80 || !strchr(ASCII_TAIL, character)) {
            return false;
        }
    }
    return code->len > 0;
}
