/* What submit.c and copies.c share. */
#pragma once

#include "sim/fastpath/fast_path.h"

/* What is rare stays out of line, so that the short cuts save no registers. */
#define TR_NEVER_INLINE __attribute__((noinline)) static

/* Flushes the core, and executes the instruction. */
void tr_submit_any(tr_core *core, const tr_instruction *instruction);
void tr_submit_copy(tr_core *core, const tr_instruction *instruction);

/* False for a kernel with small tiles. */
TR_ALWAYS_INLINE bool tr_might_defer(const tr_core *core, uint64_t count) {
    return core->fast->mode == TR_FAST_PENDING ||
           (count >= TR_LEAST_DEFERRED && core->fast->mode != TR_FAST_EAGER);
}

/* It has the destination's type, and lies at or after the destination, or clear of it. */
TR_ALWAYS_INLINE bool tr_source_fits(const tr_operand *source, const tr_operand *destination,
                                     uint64_t bytes) {
    uint64_t ahead = (uintptr_t)destination->address - (uintptr_t)source->address;
    return source->dtype == destination->dtype && bytes <= source->bytes && ahead - 1 >= bytes - 1;
}
