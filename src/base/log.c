#include "base/log.h"

#include "base/translate.h"

#include <stdio.h>

static void print_line(const char *format, va_list arguments) {
    TR_AUTO_FREE char *line = tr_vformat(format, arguments);
    tr_say(stderr, "toprope: %s\n", line);
}

void tr_log(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

void tr_log_verbose(const char *format, ...) {
    if (!getenv("TOPROPE_VERBOSE"))
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}
