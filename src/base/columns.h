/* Text as a terminal lays it out, where a Chinese character takes two columns. It is UTF-8 in any locale. */
#pragma once

#include "base/text.h"

TR_BEGIN_C

static inline bool tr_utf8_continues(char byte) {
    return ((uint8_t)byte & 0xc0) == 0x80;
}

/* Whether the character that starts here takes two columns. */
bool tr_is_wide(const char *character);
/* The same, and it is a comma, a bracket or the like. */
bool tr_is_wide_punctuation(const char *character);

/* What `length` bytes take. */
int tr_columns(const char *text, size_t length);
/* The width, in bytes, with which printf's "%*s" pads `text` to `columns`. */
int tr_field_width(const char *text, int columns);

/* Goes on in the last line of `text`, starts every line at `indent`, and ends the last. A line break in
 * `words` starts a paragraph. */
void tr_text_add_wrapped(tr_text *text, const char *words, int indent);

TR_END_C
