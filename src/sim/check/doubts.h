/* Carries taints into vector registers and out again.
 *
 * Operations on registers are not announced. They pass on a byte beside each byte instead, its doubt
 * (toprope/registers.h), which numbers a taint here. */
#pragma once

#include "sim/check/origins.h"
#include "toprope/registers.h"

TR_BEGIN_C

/* Zeroed is empty. */
typedef struct tr_doubts {
    tr_taint taints[TR_DOUBT_OVERRUN]; /* the weak ones lie in the lower half, so that they give way */
    uint8_t counts[2];                 /* of each half */
} tr_doubts;

/* Both come after tr_flow_follow. */
void tr_doubts_load(tr_doubts *doubts, const tr_flow *flow, const tr_step *step);
void tr_doubts_store(const tr_doubts *doubts, tr_flow *flow, const tr_checker *checker, tr_origins *origins);

TR_END_C
