/* Splits C++ source into tokens, just well enough to find launches, entries and constants in it. */
#pragma once

#include "base/text.h"

#include <string.h>

TR_BEGIN_C

/* A word, a number, a literal, "::", "##", "->", "==", or any other single character. Points into the source.
 */
typedef struct tr_cpp_token {
    const char *start;
    size_t length;
    bool starts_line; /* not counting a line that a backslash continues */
} tr_cpp_token;

typedef TR_LIST(tr_cpp_token) tr_cpp_tokens;

/* Comments, line continuations and the preprocessor's line markers are left out. */
tr_cpp_tokens tr_cpp_tokenise(const char *source);

static inline bool tr_cpp_token_is(const tr_cpp_token *token, const char *text) {
    return *token->start == *text && strncmp(token->start, text, token->length) == 0 &&
           text[token->length] == '\0';
}

bool tr_cpp_tokens_equal(const tr_cpp_token *a, const tr_cpp_token *b);
bool tr_cpp_token_is_word(const tr_cpp_token *token);

static inline const char *tr_cpp_token_end(const tr_cpp_token *token) {
    return token->start + token->length;
}

/* Whether token `index` is one of `choices`, which have a space between them. Both are false past either end.
 */
bool tr_cpp_has(const tr_cpp_tokens *tokens, size_t index, const char *choices);
bool tr_cpp_has_name(const tr_cpp_tokens *tokens, size_t index);
/* Whether `=`, `+=` or one of its kin, `++` or `--` starts at that token, which must exist. */
bool tr_cpp_assigns(const tr_cpp_tokens *tokens, size_t index);

/* The index of the bracket that pairs with the one of ()[]{} at `index`, or SIZE_MAX. */
size_t tr_cpp_partner(const tr_cpp_tokens *tokens, size_t index);

/* Adds tokens [first, end) on one line, with a space wherever the source separated them. */
void tr_cpp_join(tr_text *text, const tr_cpp_tokens *tokens, size_t first, size_t end);

/* A path as the compiler quotes it. `*at` is just after the opening quote, and is left at the closing one.
 * The caller frees the result. */
char *tr_cpp_unescape(const char **at);

/* For rewriting a source: adds it from `*from` up to `end`, and moves `*from` there. */
void tr_cpp_copy_until(tr_text *text, const char **from, const char *end);

TR_END_C
