/* Who last read and wrote each byte of a core's own memories, on each pipe.
 *
 * An access can race only with those that its pipe does not know to have ended, which in a sound kernel are a
 * few recent ones elsewhere in memory. So accesses are only logged, and the log is written into the map of
 * bytes when it is full or a race looks possible. A loop repeats its accesses, and of equal ones only the
 * last is written. */
#pragma once

#include "sim/check/order.h"
#include "sim/check/step.h"

TR_BEGIN_C

typedef struct tr_logged_access {
    uint64_t first, end;
    tr_stamp stamp;
    uint32_t shape; /* index in `shapes`, plus 1; 0 for a single run */
} tr_logged_access;

/* The reads, or the writes, of one pipe. */
typedef struct tr_access_log {
    TR_LIST(tr_logged_access) entries;
    TR_LIST(struct tr_logged_shape) shapes;
    tr_ranges stamps;
    uint32_t last_mapped_tick;
} tr_access_log;

/* Zeroed is empty. */
typedef struct tr_local_history {
    tr_clock last[2]; /* the latest tick at which each pipe has read, and has written */
    tr_access_log logs[TR_PIPE_COUNT][2];
} tr_local_history;

void tr_local_history_add(tr_local_history *history, const tr_touch *touch, tr_stamp stamp);

typedef enum tr_overlap {
    TR_NO_OVERLAP,
    TR_MAY_OVERLAP,
    TR_SPANS_OVERLAP /* from the first byte of each to its last */
} tr_overlap;

/* Whether [first, end) shares bytes with the accesses after the tick `known`. */
tr_overlap tr_access_log_overlap(const tr_access_log *log, uint64_t first, uint64_t end, uint32_t known);
/* The stamp of each byte's latest access. */
tr_ranges *tr_access_log_stamps(tr_access_log *log);

void tr_local_history_free(tr_local_history *history);

TR_END_C
