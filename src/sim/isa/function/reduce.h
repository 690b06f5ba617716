/* Reductions over a register's lanes, and over a warp's. */
#pragma once

#include "toprope/elements/reduce.h"

/* Of `count` values, as bits, which is a power of two. Those that are not present take no part. A sum adds
 * neighbours in a tree. An extreme is the first of equals, and `index` gets its place. */
uint64_t tr_lanes_reduce(tr_reduction_kind kind, tr_dtype dtype, const uint64_t *values, const bool *present,
                         unsigned count, unsigned *index);
