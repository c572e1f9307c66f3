/* Cells of the CSV that `segue` writes. Pure.
 *
 * A spreadsheet runs a cell that starts with = + - or @ as a formula, so such a cell is guarded
 * with an apostrophe. So is one that only looks guarded, which makes the guard reversible. */
#pragma once

#include "base/buf.h"

/* Adds `text`, guarded and quoted if it must be, and then `terminator`: a comma or a line feed. */
void cell_write(buf *out, str text, char terminator);

/* `text` without its guard, if it has one. */
str cell_unguard(str text);
