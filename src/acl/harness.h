/* What the Python of `toprope judge` needs of the current device, beyond toprope/frontend.h. It calls these
 * through ctypes. The device was opened with checks on. */
#pragma once

#include "base/status.h"

TR_BEGIN_C

typedef enum tr_harness_manner {
    TR_RUN_PLAIN,
    TR_RUN_CHECKED,
    TR_RUN_SAMPLED, /* the smallest sample, checked and timed */
    TR_RUN_DRY,     /* the same, but in a large launch no floating-point result is computed */
    TR_RUN_CUT,     /* a sample in which short loops are cut too, unchecked */
    TR_RUN_ENDS     /* much of the first and the last block, unchecked */
} tr_harness_manner;

/* Launches are made in that manner from now on, for `seconds` in all, and reported in `folder`. */
void tr_harness_begin(const char *folder, tr_harness_manner manner, double seconds);
/* Keeps device/ledger.h in another file. */
void tr_harness_keep_ledger(const char *path);
/* Adds a note of those bytes to the ledger, and unless `path` is NULL appends them to that file. */
void tr_harness_note(const char *role, const void *address, uint64_t bytes, const char *path);
/* Saves the report. */
void tr_harness_end(void);

TR_END_C
