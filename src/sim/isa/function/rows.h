/* What the rows of functions.def name. */
#pragma once

#include "sim/isa/table.h"

TR_BEGIN_C

/* The first's `count` is the function's cycles. The second's parameters are a tr_runs. */
extern const tr_form tr_form_function, tr_form_runs;

#define TR_RUNS(flags) (&(const unsigned){flags})

/* Bytes of one memory that a line of a vector function touches. The kernel moves them itself. */
typedef struct tr_runs {
    const tr_span *spans;
    uint32_t count;
    uint16_t alignment;

    /* Of threads */
    bool synchronises; /* their function orders its accesses with other cores', by fences or by waiting */
    bool was_updated;  /* atomic operations that are not announced yet have changed these bytes */

    /* For stores to global memory that have been made: whether they left those bytes as they were. */
    bool (*is_unchanged)(const void *context, tr_span bytes);
    const void *context;

    /* Of registers */
    const void *vector;
    uint32_t load_number; /* a load's own, or the newest that a store depends on */
    /* One for each byte of the spans in turn, or NULL for a store with none. For a load they start unset, and
     * whoever sets them says so. */
    uint8_t *doubts;
    bool *has_doubts;
} tr_runs;

TR_END_C
