/* Follows a trial's inputs through the device's ledger (device/ledger.h) to its results, to see who did the
 * work.
 *
 * PyTorch may copy, cast, pad and rearrange anything, and compute what it likes from the weights. It may not
 * compute with the bulk of the data: an input, or a kernel's result, that is more than 1/64 of the largest
 * input. So a scale may be prepared and a few partial sums added up, and nothing more. */
#pragma once

#include "base/digest.h"

#include <jansson.h>

/* The calls are the ledger's entries, or NULL. */
typedef struct tr_lineage {
    size_t launches;
    bool only_copies;     /* every launch left its outputs equal to inputs of its own */
    bool is_from_kernels; /* a launch that saw an input had a part in every result */
    json_t *computing;    /* a call that computed with the bulk, on the way to a result */
    json_t *reading;      /* one that gave the bulk to the host, before a launch */
    json_t *finishing;    /* one that computed with a small result of a kernel's */
    size_t changed_input; /* from 1; 0 for none */
    tr_digest last_result;
} tr_lineage;

tr_lineage tr_lineage_trace(const char *ledger);
void tr_lineage_free(tr_lineage *lineage);
