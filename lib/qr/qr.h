/* QR codes, dark on light and with the quiet zone that scanners need. Pure. */
#pragma once

#include "base/buf.h"
#include "base/status.h"

typedef enum {
    QR_PNG,
    QR_SVG,
    /* Lines of Unicode half blocks, where ink is light: for a terminal with a dark background. */
    QR_TEXT,
    /* The same, with escape sequences that make it right on any background. */
    QR_TERMINAL,
} qr_format;

/* Adds the code for `text`. Fails if that is empty, or too long for any QR code. */
bool qr_render(str text, qr_format format, buf *out, status *error);
