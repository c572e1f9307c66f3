/* A first pass over the whole file, to settle what no single row can before anything is written. */
#pragma once

#include "import/sheet.h"
#include "progress.h"

typedef struct {
    date_order date_order; /* In: the user's choice, or unknown. Out: the order to read in. */
    str domain;            /* The user's choice, or empty. */
    bool order_is_assumed; /* Out: only the habit of the product that wrote the file decides it. */
} survey;

/* Fails, naming the flag that settles it, if the dates or the domain are ambiguous. */
bool survey_take(survey *result, sheet *s, progress *bar, status *error);
