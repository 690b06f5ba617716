/* Shows messages in the user's language.
 *
 * Messages are made, compared, cached and written to JSON in English, often by another process than the one
 * that shows them. So no verdict and no report depends on the language, and translation comes last: it finds
 * the catalogue's formats that printed a line, and prints the same arguments through their translations.
 *
 *     DataCopy writes bytes 0 to 63 of output y, which it cannot reach
 *     "%s %s %s, which it cannot reach"  of  DataCopy,  "writes",  "bytes %ld to %ld of %s"  of  0, 63, ...
 *
 * A line is a row of stretches that meet at punctuation. A stretch is one format, whose arguments are such
 * rows in their turn, or else it stays as it is: a path, a name, a compiler's words. Of all such readings,
 * the one that accounts for the most text wins. */
#pragma once

#include "base/catalogue.h"
#include "base/text.h"

#include <stdio.h>

TR_BEGIN_C

/* The caller frees the result. NULL is taken for "". */
char *tr_translate(const char *english) __attribute__((returns_nonnull));
void tr_text_add_translated(tr_text *text, const char *english);

/* As fprintf, for the user to read. */
void tr_say(FILE *stream, const char *format, ...) TR_PRINTF(2);

TR_END_C
