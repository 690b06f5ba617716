/* What a kernel's metered build tells the machine: how much its own code computes, and where its loops are.
 * src/compile/meter/meter.h puts these calls in, and src/sim/machine/sampler.h answers those about loops. */
#pragma once

#include "toprope/types.h"

TR_BEGIN_C

/* A stretch of the kernel's own code is about to run. The counts are of its operators, and `comparisons` is
 * of those in floating point. With `has_jumped`, a branch led there, so it cannot overlap what came before.
 */
TR_NO_THROW void tr_kernel_compute(const char *file, uint32_t line, uint32_t simple, uint32_t floating,
                                   uint32_t comparisons, uint32_t divisions, uint32_t branches,
                                   bool has_jumped);

typedef enum tr_loop_state {
    TR_LOOP_WHOLE, /* every iteration runs */
    TR_LOOP_UNCOUNTED,
    TR_LOOP_COUNTED
} tr_loop_state;

/* Gives a tr_loop_state. Unless that is TR_LOOP_WHOLE, the kernel calls the next two. */
TR_NO_THROW uint8_t tr_kernel_enter_loop(void);
/* At the start of the first iteration. Gives TR_LOOP_COUNTED. */
TR_NO_THROW uint8_t tr_kernel_count_loop(uint64_t iterations);
/* At the start of each. Gives how many to pass over before one runs. */
TR_NO_THROW uint64_t tr_kernel_turn_loop(void);
TR_NO_THROW void tr_kernel_leave_loop(const uint8_t *state);

/* SetL2CacheHint, for the tensor that holds `address`. Bit 0 of `directions` is reads, and bit 1 writes. */
TR_NO_THROW void tr_kernel_hint_cache(const volatile void *address, unsigned directions, bool bypasses);

TR_END_C
