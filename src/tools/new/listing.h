/* Lines of a kernel in which `$3` stands for a value in the Unified Buffer. Once all are written, values
 * whose lives do not overlap are given the same tile or line. */
#pragma once

#include "tools/new/lowering.h"

typedef struct tr_listed_value {
    bool is_line, is_integer;
    size_t first, last; /* the statements that it must last through */
    int slot;
} tr_listed_value;

typedef struct tr_listed_statement {
    char *code;
    const char *comment; /* may be NULL */
    unsigned depth;
    bool works_in_place; /* a value that begins here may replace one that ends here */
} tr_listed_statement;

/* Zeroed but for its type is empty. */
typedef struct tr_listing {
    TR_LIST(tr_listed_value) values;
    TR_LIST(tr_listed_statement) statements;
    unsigned depth;
    const char *integer_type;
} tr_listing;

int tr_listing_new_value(tr_listing *listing, bool is_line, bool is_integer);
tr_listed_statement *tr_listing_add(tr_listing *listing, const char *comment, const char *format, ...)
    TR_PRINTF(3);
/* Ends a loop that began at statement `first`. The lines that it uses must last through all of its passes. */
void tr_listing_end_loop(tr_listing *listing, size_t first);

/* Frees the listing, and gives its text with the values' declarations in front. */
char *tr_listing_finish(tr_listing *listing, unsigned *tiles, unsigned *lines);
