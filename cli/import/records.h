/* The rows of a text file, split into cells by libcsv. A row with a stray quote costs that one line
 * and no more. */
#pragma once

#include "import/text_file.h"

#define RECORD_MOST_CELLS 256
/* As a separator: each line is one cell. */
#define WHOLE_LINES '\0'

typedef struct {
    size_t line; /* Where it starts, from 1. */
    str cells[RECORD_MOST_CELLS];
    size_t count;
    const char *fault; /* Why the cells cannot be trusted, or NULL. */
} record;

typedef struct record_reader record_reader;

record_reader *record_reader_new(text_file *file);
void record_reader_free(record_reader *reader);

/* Goes back to the start, and then on to `first_line`. */
void record_reader_restart(record_reader *reader, char separator, size_t first_line);

/* The next row that is not a blank line, valid until the next call; NULL at the end. */
const record *record_reader_next(record_reader *reader);

/* Empty past the row's end. */
static inline str record_cell(const record *row, size_t index)
{
    return index < row->count ? row->cells[index] : STR_EMPTY;
}
