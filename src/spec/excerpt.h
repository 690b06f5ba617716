/* A line of the user's text with a caret under a mistake. */
#pragma once

#include "base/text.h"

/* Adds a newline, the line of `source` that holds byte `offset` after `margin`, and a line that marks
 * `length` bytes from there. A long line is cut around them. */
void tr_excerpt_add(tr_text *text, const char *margin, const char *source, size_t offset, size_t length);

/* The ASCII character that a full-width one at `bytes` stands for, as Chinese input methods type them, or 0.
 */
char tr_excerpt_ascii_twin(const char *bytes);
