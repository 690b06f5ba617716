/* What the rules of device code share: where they report, and what the source says around a statement. */
#pragma once

#include "compile/rules/device_rules.h"

typedef struct tr_inspection {
    const tr_preprocessed *source;
    const tr_soc *soc;
    bool allows_narrowing;
    tr_text *messages;
    size_t errors;
    bool is_in_threads; /* a SIMT function leads here, and those have the maths of C */
} tr_inspection;

/* `text` says what is wrong, and then the usual repair. A line is named once for each rule. */
void tr_inspection_report(tr_inspection *self, tr_text_place place, bool is_error, const char *rule,
                          const char *text, ...) TR_PRINTF(5);

typedef enum tr_number_kind {
    TR_NUMBER_UNKNOWN,
    TR_NUMBER_SIGNED,
    TR_NUMBER_SHORT_UNSIGNED, /* of 8 or 16 bits */
    TR_NUMBER_UNSIGNED,
    TR_NUMBER_HALF, /* or bfloat16_t */
    TR_NUMBER_FLOAT,
    TR_NUMBER_DOUBLE
} tr_number_kind;

/* Of a type as the dump or the source spells it. The source's own aliases are followed. Takes NULL. */
tr_number_kind tr_number_kind_of(const tr_preprocessed *source, const char *type);

typedef struct tr_token_range {
    size_t first, end;
} tr_token_range;

/* The source's statement, or the head of the loop or branch, that has this token. */
tr_token_range tr_statement_around(const tr_cpp_tokens *tokens, size_t token);
bool tr_range_has(const tr_cpp_tokens *tokens, tr_token_range range, const char *choices);

typedef struct tr_written_cast {
    tr_number_kind to;
    tr_token_range operand;
} tr_written_cast;

/* Whether a cast, in any of its three spellings, starts at the token. */
bool tr_written_cast_at(const tr_preprocessed *source, size_t token, tr_written_cast *cast);

/* scalars.c */
void tr_inspect_scalars(tr_inspection *inspection, const tr_dump_function *function);
