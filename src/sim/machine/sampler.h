/* Runs a sample of a launch that is too large to run whole.
 *
 * It needs the kernel's metered build (toprope/meter.h), whose loops say beforehand how many iterations they
 * have. A long loop runs its first and last iterations, where pipelines fill and tails are handled, and a few
 * windows of steady ones that are spread evenly between. It passes over the rest, with its offsets kept
 * right. Of many blocks, the first turn of the chip's cores runs, and the last, and two between.
 *
 * Subscribers get the events of what runs. TR_EVENT_WINDOW_BEGIN and _END tell them how many iterations a
 * window stands for. What runs depends on no clock and no thread. Results are incomplete, and so is whatever
 * later iterations read of them. A loop in which cores meet is run whole.
 *
 * To sample a launch, set its `sampler`, and make the sampler's subscriber one of its own. Its tensors may be
 * sparse: see global_memory.h. */
#pragma once

#include "sim/machine/event.h"

TR_BEGIN_C

typedef struct tr_sampling {
    /* Roughly the most steps to run over all cores. A step is a scalar access, or a quarter of a short
     * instruction. With 0, every loop is cut as short as it can be. */
    uint64_t steps;
    /* Nobody reads the results, so in a large launch those in floating point are not computed at all. */
    bool ignores_results;
    /* Even a short loop that copies is cut, though a second pass over its data then finds them incomplete. */
    bool cuts_short_loops;
    /* Only the first and the last block run, which will not do for a kernel whose cores meet. */
    bool runs_only_ends;
    /* Unless 0, the launch is given up after about this many steps, as in a long loop that cannot be counted.
     */
    uint64_t most_steps;
} tr_sampling;

enum {
    TR_SAMPLING_STEPS = 2 << 20,     /* a fraction of a second's worth */
    TR_LARGE_LAUNCH_BYTES = 64 << 20 /* over all its tensors */
};

/* The detail of a launch that was cut: its tr_sampler_share. */
#define TR_SAMPLED_KEY "sampled_share"

typedef struct tr_sampler tr_sampler;

tr_sampler *tr_sampler_create(tr_sampling sampling);
tr_subscriber tr_sampler_subscriber(tr_sampler *sampler);
void tr_sampler_free(tr_sampler *sampler);

/* Once the launch has begun. These two take NULL, for a launch that is run whole. */

/* The block that runs in place of this one, which may be itself. */
uint32_t tr_sampler_stand_in(const tr_sampler *sampler, uint32_t block);
/* The share of the launch's steps that ran. */
double tr_sampler_share(const tr_sampler *sampler);

/* Whether anything was left out or left uncomputed, so that a fault may be the sample's and not the kernel's.
 */
bool tr_sampler_has_cut(const tr_sampler *sampler);

typedef struct tr_sample_summary {
    double steps, scalar_steps; /* that the whole launch would take */
    bool was_given_up;
    /* No core passed over an iteration after its last store, so the end of what each writes was reached. */
    bool has_last_stores;
} tr_sample_summary;

tr_sample_summary tr_sampler_summary(const tr_sampler *sampler);

/* For the machine: whether the instruction that was just announced is to be executed. It may stop the core.
 */
bool tr_sampler_computes(tr_sampler *sampler, tr_core *core);

TR_END_C
