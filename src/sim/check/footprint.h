/* The bytes of global memory that some blocks have touched, to tell whether blocks had any to do with each
 * other.
 */
#pragma once

#include "sim/check/areas.h"

TR_BEGIN_C

typedef enum tr_footprint_part {
    TR_BYTES_WRITTEN,
    TR_BYTES_CLAIMED, /* those, and the rest of each cache line that the scalar unit has stored to */
    TR_BYTES_READ,    /* outside the constant areas */
    TR_BYTES_TAKEN,   /* read within them */
    TR_FOOTPRINT_PARTS
} tr_footprint_part;

/* In order, and neither overlapping nor adjoining. */
typedef TR_LIST(tr_span) tr_spans;

/* Zeroed is empty. */
typedef struct tr_footprint {
    tr_spans parts[TR_FOOTPRINT_PARTS];
    tr_spans shared; /* of the bytes taken, those that several cores took */
} tr_footprint;

void tr_footprint_fill(tr_footprint *empty, const tr_areas *areas);
size_t tr_footprint_size(const tr_footprint *footprint);
/* Empties `other`, which keeps its memory. False if either has claimed a byte that the other has touched. */
bool tr_footprint_join(tr_footprint *footprint, tr_footprint *other);
/* Empties `spans` likewise. */
void tr_footprint_claim(tr_footprint *footprint, tr_spans *spans);
void tr_footprint_free(tr_footprint *footprint);

tr_spans tr_spans_written(const tr_areas *areas);
bool tr_spans_cover(const tr_spans *spans, const tr_region *region);
bool tr_spans_touch(const tr_spans *spans, const tr_region *region);

TR_END_C
