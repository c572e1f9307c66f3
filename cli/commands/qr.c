#include "qr/qr.h"

#include <errno.h>
#include <unistd.h>

#include "commands/commands.h"
#include "commands/output.h"

static bool choose_format(const invocation *call, const char *path, qr_format *format,
                          status *error)
{
    const char *extension = path ? strrchr(path, '.') : NULL;
    const char *given = option_text(call, "format");
    str name = str_from(given ? given : extension ? extension + 1 : path ? "" : "text");
    bool to_terminal = !path && isatty(STDOUT_FILENO);
    if (str_equal_nocase(name, STR("png"))) {
        *format = QR_PNG;
        return !to_terminal ||
               usage_fail(error, "a PNG is not for the terminal: add --output FILE");
    }
    if (str_equal_nocase(name, STR("svg"))) {
        *format = QR_SVG;
        return true;
    }
    *format = to_terminal ? QR_TERMINAL : QR_TEXT;
    return str_is(name, "text") || str_is(name, "txt") ||
           usage_fail(error, "--format, or the ending of --output, must be png, svg or text");
}

static bool draw(invocation *call, qr_format format, buf *image, status *error)
{
    const char *code = operand_code(call, call->operands[0], error);
    const Segue__V1__Link *link =
        code ? request_message(call->api, &(api_request){"GET", "/links", code},
                               &segue__v1__link__descriptor, &call->memory, error)
             : NULL;
    return link && qr_render(str_from(link->short_url), format, image, error);
}

static bool save(str image, const char *path, status *error)
{
    FILE *out = path ? fopen(path, "wbe") : stdout;
    bool written = out && fwrite(image.data, 1, image.len, out) == image.len;
    if (out && path) {
        written &= fclose(out) == 0;
    }
    return written ||
           status_fail(error, STATUS_FAILED_PRECONDITION, "bad_output", "%s: cannot write %s",
                       strerror(errno), path ? path : "to standard output");
}

static bool run_qr(invocation *call, status *error)
{
    const char *path = option_text(call, "output");
    path = path && strcmp(path, "-") != 0 ? path : NULL;
    qr_format format = QR_TEXT;
    buf image = {0};
    bool saved = choose_format(call, path, &format, error) && draw(call, format, &image, error) &&
                 save(buf_str(&image), path, error);
    buf_free(&image);
    return saved;
}

static const option qr_options[] = {
    {"output", "FILE", "Write to this file, in the format that its name ends in"},
    {"format", "FORMAT", "png, svg or text"},
    {0},
};

const command qr_command = {
    .name = "qr",
    .operands = "LINK",
    .least = 1,
    .most = 1,
    .summary = "Draw a link's QR code in the terminal, or save it as PNG or SVG",
    .options = {qr_options},
    .loads = PROGRAM_CLIENT,
    .run = run_qr,
};
